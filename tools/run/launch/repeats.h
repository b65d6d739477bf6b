/* SPDX-License-Identifier: MIT */

/* The runs of one `run` command, each in a session of its own. */

#ifndef VPROF_REPEATS_H
#define VPROF_REPEATS_H

#include "run/workload.h"

struct vprof_repeats {
   GPtrArray *sessions;
   int status;   /* of the last, as a shell would give it */
   bool started; /* the last one's program */
};
typedef struct vprof_repeats vprof_repeats;

/* Stops early at a status that is not 0, at a run with no capture, and at Ctrl-C. Says what fails.
 */
void vprof_repeats_play(struct vprof_repeats *runs, const struct vprof_workload *target,
                        uint64_t count, bool quiet);
char **vprof_repeats_captures(const struct vprof_repeats *runs);
/* Leaves the captures where they are, and says where that is. */
void vprof_repeats_keep(struct vprof_repeats *runs);
void vprof_repeats_finish(struct vprof_repeats *runs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vprof_repeats, vprof_repeats_finish)

static inline const struct vprof_session *
vprof_repeats_last(const struct vprof_repeats *runs)
{
   return runs->sessions->pdata[runs->sessions->len - 1];
}

#endif
