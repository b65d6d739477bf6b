/* SPDX-License-Identifier: MIT */

#include "rule.h"

void
vprof_check_late_waking(struct vprof_check *check)
{
   const struct vprof_metrics *waits = &check->summary->counted.total;
   uint64_t late_ns = vprof_slow_fence_ns(check->summary);

   if (late_ns && !check->context->has_retires)
      vprof_found_cost(
         check, waits->fence_ns,
         vprof_sentence("It is not your draws: the guest wakes %s after the work is done, "
                        "because the VMM is slow to say so or the vCPU is busy.",
                        vprof_text_duration(late_ns).text),
         "Wait less often: see the stalls.");
   else if (late_ns && waits->fence_poll_ns < waits->fence_ns / 2)
      vprof_found_cost(
         check, waits->fence_ns - waits->fence_poll_ns,
         vprof_sentence("It is not your draws: the VMM signals in time, but the guest "
                        "wakes %s after the work is done.",
                        vprof_text_duration(late_ns).text),
         "Look for something else that has its vCPU, in the guest or on the host.");
}
