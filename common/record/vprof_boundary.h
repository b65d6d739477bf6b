/* SPDX-License-Identifier: MIT */

/* Finds where a context's frames end, when the user has not said.
 *
 * A swap settles it. Until there is one, a frame ends at each glFinish,
 * readback or glFlush that follows some drawing; but a program that flushes
 * several times between two waits has its frames at the waits. This must be
 * decided as the program runs, so a guess can turn out to have been the start-up.
 * The frames are then numbered afresh, and a reader folds the earlier ones into frame 0.
 */

#ifndef VPROF_BOUNDARY_H
#define VPROF_BOUNDARY_H

#include "common/base/vprof_options.h"

/* Starts as zeros. */
struct vprof_boundary_finder {
   bool swaps;
   bool only_waits;
   uint64_t frames;                      /* that were guessed */
   uint64_t work_at_frame, work_at_wait; /* the count at the last of each */
   bool has_waited;
   unsigned flushes; /* that followed drawing, since the last wait */
};

enum vprof_boundary {
   VPROF_BOUNDARY_NONE,
   VPROF_BOUNDARY_FRAME,
   VPROF_BOUNDARY_FIRST_FRAME, /* and the frames before it were none */
};

/* `work` counts the context's draws, clears, blits and dispatches. */
enum vprof_boundary vprof_boundary_find(struct vprof_boundary_finder *finder,
                                        enum vprof_frame_on event, uint64_t work);

#endif
