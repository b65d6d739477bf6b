/* SPDX-License-Identifier: MIT */

/* Goes through the host's and the GPU's work in order of time, in step with the guest's.
 *
 * It says what they did during each wait, and follows the critical path. That is usually traced
 * back from the end, which a live meter cannot do. So each of the three carries the makeup of the
 * longest path that leads to it, and takes over another's when it has had to wait for that one.
 *
 * Times must not go back.
 *
 * A driver that spins looks like work. It is taken for a wait in a readback, and in a flush that
 * returns just as earlier work ends. A spin inside a draw is missed.
 */

#ifndef VPROF_TIMELINE_H
#define VPROF_TIMELINE_H

#include "vprof_budget.h"
#include "vprof_clock_fit.h"
#include "vprof_cursor.h"

/* The caller sets the first three, and the rest start as 0. */
struct vprof_timeline {
   const struct vprof_clock_fit *clock;
   struct vprof_cursor host, gpu;

   /* These are the caller's to take. */
   struct vprof_path moved; /* how the critical path differs from the guest's own time and waits */
   uint64_t spin_ns;        /* for which the host's driver waited for the GPU on the CPU */

   uint64_t at_ns; /* on the host's clock */
   struct vprof_path guest_path, host_path, gpu_path;
   uint64_t sent, executed; /* positions */
   bool in_command, in_sample;
   uint64_t blocked_ns; /* of that command's, what has not been put down to the GPU */
   uint64_t spun_to_ns; /* spin_ns has been counted up to here */
   uint64_t gpu_end_ns; /* of the last sample */
   bool gpu_behind;     /* it has been sent the next */

   struct vprof_host_cost outside;
   bool outside_taken; /* the host cursor's record is already in there */
};

/* The guest sends a command buffer, which ends at the position. */
void vprof_timeline_submit(struct vprof_timeline *timeline, vprof_guest_time at, uint64_t position);
struct vprof_overlap vprof_timeline_overlap(struct vprof_timeline *timeline, vprof_guest_time from,
                                            const struct vprof_wait_record *record);

/* Adds the work asked for outside the command stream, such as readbacks, that is
 * centred before this time and was not taken before.
 */
void vprof_timeline_take_outside(struct vprof_timeline *timeline, vprof_guest_time until,
                                 struct vprof_host_cost *cost);

#endif
