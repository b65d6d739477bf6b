/* SPDX-License-Identifier: MIT */

/* Estimates what recording costs the thread that it runs on.
 *
 * Timing all of the bookkeeping would add half as much again. So one record in
 * so many is timed, where it happens, with the caches as the program leaves
 * them. Work that is rare and expensive is added as it is done.
 */

#ifndef VPROF_OVERHEAD_H
#define VPROF_OVERHEAD_H

#include "common/base/vprof_clock.h"

#define VPROF_OVERHEAD_KEY "overhead_ns"

/* All zeros is a valid initial state. */
struct vprof_overhead {
   uint32_t until_sample;
   uint32_t skipped; /* between the last sample and the next */
   uint64_t total_ns;
   uint64_t frame_ends;
};

void vprof_overhead_sample(struct vprof_overhead *overhead, struct vprof_clock *clock,
                           uint64_t since_ns);

/* Follows a record that took two reads of the clock, of which `since_ns` was the second. */
static inline void
vprof_overhead_count(struct vprof_overhead *overhead, struct vprof_clock *clock, uint64_t since_ns)
{
   if (__builtin_expect(!overhead->until_sample--, 0))
      vprof_overhead_sample(overhead, clock, since_ns);
}

/* Returns true, now and then, if the mean for a frame is to be stated again. */
bool vprof_overhead_end_frame(struct vprof_overhead *overhead, uint64_t *mean_ns);

#endif
