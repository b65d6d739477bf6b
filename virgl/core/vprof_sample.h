/* SPDX-License-Identifier: MIT */

/* Turns GPU timestamps into samples, and rejects those that cannot be true.
 *
 * Timers return zeros, wrap, step back and jump. The CPU's clock bounds the
 * truth: work cannot end before it was issued, nor after its result was read.
 * Nothing here calls a driver.
 */

#ifndef VPROF_SAMPLE_H
#define VPROF_SAMPLE_H

#include "common/base/vprof_clock.h"
#include "common/format/vprof_records.h"

struct vprof_timer {
   uint64_t mask;
   /* The two clocks at one moment. */
   vprof_gpu_time paired_gpu;
   vprof_host_time paired_host;
   bool stale; /* they should be paired again */
   bool slow_to_pair;
   vprof_host_time last_end;
};

struct vprof_stamps {
   /* Without a begin stamp, work is taken to start once the work before it has
    * ended and its whole pass has been issued; or, if it was over by then, once
    * it had been issued itself. Work that the driver may do inside the call is
    * taken to start with the call: that is `begin_issued`, and otherwise it is 0.
    */
   bool has_begin;
   vprof_gpu_time begin, end;
   vprof_host_time begin_issued, end_issued, pass_issued, read;
};

struct vprof_sample {
   enum vprof_sample_status status;
   vprof_host_time start;
   uint64_t duration_ns;
};

static inline uint64_t
vprof_timer_mask(unsigned bits)
{
   return bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

/* Samples must be given in the order in which they were issued. */
struct vprof_sample vprof_timer_judge(struct vprof_timer *timer, const struct vprof_stamps *stamps);

/* For work that is known to lie between two readings of the CPU's clock. Those stand in for a
 * rejected sample, though they also hold the time that the thread took to be woken and run again.
 */
struct vprof_sample vprof_sample_within(struct vprof_sample sample, vprof_host_time from,
                                        vprof_host_time to);

#endif
