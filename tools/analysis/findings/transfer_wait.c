/* SPDX-License-Identifier: MIT */

/* Such a wait is charged to the work that it waited for. It has a cost of its own only if the
 * program has work that could have gone on meanwhile.
 */

#include "analysis/stalls.h"
#include "rule.h"

/* It is worth saying if the gain is this part of the frame. */
#define LEAST_GAIN 0.2

static uint64_t
waited_for_work_ns(const struct vprof_summary *summary, const struct vprof_entry *stall)
{
   const struct vprof_overlap *during = &stall->during_wait;

   if (!vprof_is_transfer(stall->cause))
      return 0;
   return summary->limit == VPROF_LIMIT_UNKNOWN
             ? stall->totals.wait_ns
             : during->cpu_ns + during->compile_ns + during->gpu_ns;
}

void
vprof_check_transfer_wait(struct vprof_check *check)
{
   const struct vprof_summary *summary = check->summary;
   const struct vprof_metrics *total = &summary->counted.total;
   const struct vprof_entry *longest = NULL;
   uint64_t wait_ns = 0;

   for (unsigned i = 0; i < summary->stalls.entries->len; i++) {
      const struct vprof_entry *stall = summary->stalls.entries->pdata[i];

      if (waited_for_work_ns(summary, stall) > wait_ns) {
         wait_ns = waited_for_work_ns(summary, stall);
         longest = stall;
      }
   }
   if (!longest || !summary->ranked_frames || !summary->counted.frames)
      return;

   /* The stalls include hitches that do not recur, which the counted frames leave out. */
   bool known = summary->limit != VPROF_LIMIT_UNKNOWN;
   uint64_t own_ns = total->app_ns + total->driver_ns;
   uint64_t ceiling_ns = MIN(wait_ns / summary->ranked_frames * summary->counted.frames,
                             MIN(total->wait_ns, known ? own_ns : UINT64_MAX));
   if ((double)ceiling_ns < LEAST_GAIN * (double)total->frame_ns)
      return;

   bool reads = longest->cause == VPROF_CAUSE_READBACK;
   vprof_found_cost(
      check, ceiling_ns,
      vprof_sentence("%s waits for the work before it, so the program and the host take turns.",
                     longest->key.texts[0]),
      reads ? "Read once a frame, or a frame late."
            : "Write to a buffer that is not being drawn from, or invalidate it first.");
}
