/* SPDX-License-Identifier: MIT */

/* Says what the host was doing at a given time of the guest's. Times must not go back. */

#ifndef VPROF_TIMELINE_H
#define VPROF_TIMELINE_H

#include "vprof_budget.h"
#include "vprof_clock_fit.h"
#include "vprof_cursor.h"

struct vprof_timeline {
   const struct vprof_clock_fit *clock;
   struct vprof_cursor host, gpu;
   struct vprof_host_cost outside;
   bool outside_taken; /* the host cursor's record is already in there */
};

struct vprof_overlap vprof_timeline_overlap(struct vprof_timeline *timeline, vprof_guest_time from,
                                            const struct vprof_wait_record *wait);

/* Adds the work asked for outside the command stream, such as readbacks, that is
 * centred before this time and was not taken before.
 */
void vprof_timeline_take_outside(struct vprof_timeline *timeline, vprof_guest_time until,
                                 struct vprof_host_cost *cost);
/* Moves on, though nothing has asked what the GPU was doing. */
void vprof_timeline_pass_gpu(struct vprof_timeline *timeline, vprof_guest_time until);

#endif
