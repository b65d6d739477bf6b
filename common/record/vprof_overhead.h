/* SPDX-License-Identifier: MIT */

/* Estimates what recording costs a side, frame by frame.
 *
 * Timing all of the bookkeeping would add half as much again. So one record in
 * so many is timed, where it happens, with the caches as the program leaves
 * them. Work that is rare and expensive is added as it is done. The threads and the
 * process that work for us give their CPU time, which goes to the next frame that ends.
 */

#ifndef VPROF_OVERHEAD_H
#define VPROF_OVERHEAD_H

#include "common/base/vprof_clock.h"

/* All zeros is a valid initial state. */
struct vprof_overhead {
   uint32_t until_sample;
   uint32_t skipped; /* between the last sample and the next */
   uint64_t total_ns;
   bool has_helpers; /* what they did before it first asked was for no frame of its own */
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

/* For what works beside the recorded thread. `last_ns` keeps its CPU time between calls. */
void vprof_overhead_add_helper(uint64_t *last_ns, uint64_t cpu_ns);

/* Returns all since the last time. */
uint64_t vprof_overhead_take(struct vprof_overhead *overhead, bool with_helpers);

#endif
