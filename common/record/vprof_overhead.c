/* SPDX-License-Identifier: MIT */

#include "vprof_overhead.h"

/* A sample that took longer was interrupted, and would count as if all of its period had been. */
#define MAX_SAMPLE_NS    (20 * VPROF_US)
#define STATEMENT_FRAMES 256
/* The period grows to this, which is prime so as not to keep step with the calls of a frame. */
#define MAX_PERIOD 127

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

bool
vprof_overhead_end_frame(struct vprof_overhead *overhead, uint64_t *mean_ns)
{
   uint64_t frames = overhead->frame_ends++;

   /* The first frame holds the start-up, and is left out as in all statistics. */
   if (!frames) {
      *overhead = (struct vprof_overhead){.frame_ends = 1};
      return false;
   }
   *mean_ns = overhead->total_ns / frames;
   return *mean_ns && (frames % STATEMENT_FRAMES == 0 || !(frames & (frames - 1)));
}
