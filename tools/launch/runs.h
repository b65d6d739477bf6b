/* SPDX-License-Identifier: MIT */

/* The runs of one `run` command, each in a session of its own. */

#ifndef VPROF_RUNS_H
#define VPROF_RUNS_H

#include "target.h"

struct vprof_runs {
   GPtrArray *sessions;
   int status;   /* of the last, as a shell would give it */
   bool started; /* the last one's program */
};
typedef struct vprof_runs vprof_runs;

/* Stops early at a status that is not 0, at a run with no capture, and at Ctrl-C. Says what fails.
 */
void vprof_runs_play(struct vprof_runs *runs, const struct vprof_target *target, uint64_t count,
                     bool quiet);
char **vprof_runs_captures(const struct vprof_runs *runs);
/* Leaves the captures where they are, and says where that is. */
void vprof_runs_keep(struct vprof_runs *runs);
void vprof_runs_finish(struct vprof_runs *runs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vprof_runs, vprof_runs_finish)

static inline const struct vprof_session *
vprof_runs_last(const struct vprof_runs *runs)
{
   return runs->sessions->pdata[runs->sessions->len - 1];
}

#endif
