/* SPDX-License-Identifier: MIT */

/* Divides a frame's time outside the driver between the program and Mesa's GL front end.
 *
 * That time is exact, and samples say only how it divides. A short frame has none or one, so it
 * goes by the last few; a frame that has enough goes by its own, and leaves the next alone.
 */

#ifndef VPROF_FRONTEND_H
#define VPROF_FRONTEND_H

#include "walk.h"

/* The time that samples stood for, and the parts of it in Mesa. */
struct vprof_sampled_parts {
   double samples, all_ns, frontend_ns, driver_ns;
};

struct vprof_sampled_stretch {
   struct vprof_sampled_parts frame, recent;
};

/* For one walk. It starts as zeros. */
struct vprof_frontend_split {
   struct vprof_sampled_stretch app;
   /* Between a texture's map and unmap, which is timed as a transfer. Converting there is not. */
   struct vprof_sampled_stretch copying;
   uint64_t copying_ns[VPROF_CAUSE_COUNT];
};

/* Takes a sample of the frame's own thread. */
void vprof_frontend_add(struct vprof_sampled_stretch *stretch,
                        const struct vprof_cpu_sample *sample, bool in_copy);
/* Sets `frontend_ns` and its share, if the frame was sampled. */
void vprof_frontend_end_frame(struct vprof_frontend_split *split, struct vprof_frame *frame);

#endif
