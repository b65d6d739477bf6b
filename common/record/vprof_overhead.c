/* SPDX-License-Identifier: MIT */

#include "vprof_overhead.h"

#include <stdatomic.h>

/* A sample that took longer was interrupted, and would count as if all of its period had been. */
#define MAX_SAMPLE_NS (20 * VPROF_US)
/* The period grows to this, which is prime so as not to keep step with the calls of a frame. */
#define MAX_PERIOD 127
/* When no frame has ended for this long, the helpers work for none. */
#define IDLE_NS (250 * VPROF_MS)

static _Atomic uint64_t helpers_ns, taken_at_ns;

void
vprof_overhead_sample(struct vprof_overhead *overhead, struct vprof_clock *clock, uint64_t since_ns)
{
   /* These two reads stand for the record's own two. */
   vprof_clock_read(clock);
   uint64_t took_ns = vprof_clock_read(clock) - since_ns;

   overhead->until_sample = 0;
   if (took_ns <= MAX_SAMPLE_NS) {
      overhead->total_ns += took_ns * (overhead->skipped + 1);
      overhead->skipped += overhead->skipped + 1 < MAX_PERIOD;
      overhead->until_sample = overhead->skipped;
   }
}

void
vprof_overhead_add_helper(uint64_t *last_ns, uint64_t cpu_ns)
{
   if (vprof_monotonic_ns() < taken_at_ns + IDLE_NS)
      helpers_ns += vprof_minus(cpu_ns, *last_ns);
   *last_ns = cpu_ns;
}

uint64_t
vprof_overhead_take(struct vprof_overhead *overhead, bool with_helpers)
{
   uint64_t ns = overhead->total_ns;

   overhead->total_ns = 0;
   if (with_helpers) {
      uint64_t helped_ns = atomic_exchange(&helpers_ns, 0);

      ns += overhead->has_helpers ? helped_ns : 0;
      overhead->has_helpers = true;
      taken_at_ns = vprof_monotonic_ns();
   }
   return ns;
}
