/* SPDX-License-Identifier: MIT */

#include "rule.h"

void
vprof_check_queueing(struct vprof_check *check)
{
   const struct vprof_summary *summary = check->summary;
   uint64_t queue_ns = summary->counted.total.queue_ns;

   if (!check->context->has_device || !vprof_explains_sync(summary, queue_ns))
      return;

   /* Inside the submit call, a VMM that holds the vCPU looks just like a thread that took it. */
   vprof_found_cost(
      check, queue_ns,
      summary->sums.total.kernel_submit_ns > summary->sums.total.queue_ns / 2
         ? "It is not your draws: submits are held up as they are sent. Either the VMM is busy, as "
           "when a viewer waits for vsync, or something else has the vCPU."
         : "It is the VMM, not your draws: it is busy outside the renderer, as when a viewer waits "
           "for vsync, and takes submits up late.",
      NULL);
}
