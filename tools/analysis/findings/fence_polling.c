/* SPDX-License-Identifier: MIT */

#include "rule.h"

void
vprof_check_fence_polling(struct vprof_check *check)
{
   const struct vprof_metrics *waits = &check->summary->counted.total;
   uint64_t late_ns = vprof_slow_fence_ns(check->summary);

   if (late_ns && check->context->has_retires && waits->fence_poll_ns >= waits->fence_ns / 2)
      vprof_found_cost(
         check, waits->fence_poll_ns,
         vprof_sentence(
            "It is the VMM, not your draws: the guest wakes %s after the work is done. A "
            "VMM may poll fences on a timer, and not while its viewer waits for vsync.",
            vprof_text_duration(late_ns).text),
         "Wait less often: see the stalls.");
}
