/* SPDX-License-Identifier: MIT */

/* The runs of one `run` command, each with a launch of its own. */

#ifndef VPROF_REPEATS_H
#define VPROF_REPEATS_H

#include "workload.h"

struct vprof_repeats {
   const struct vprof_workload *workload;
   bool quiet;

   GArray *launches;
   char **captures; /* of all */
   int status;      /* of the last, as a shell would give it */
   bool started;    /* the last one's program */
};

typedef struct vprof_repeats vprof_repeats;

/* The caller has set the first two members. Stops early at a status that is not 0, at a run with no
 * capture, and at Ctrl-C. Says what fails.
 */
void vprof_repeats_run(struct vprof_repeats *runs, uint64_t count);
void vprof_repeats_finish(struct vprof_repeats *runs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vprof_repeats, vprof_repeats_finish)

#endif
