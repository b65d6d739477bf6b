/* SPDX-License-Identifier: MIT */

#include "rule.h"

void
vprof_check_gpu_queue(struct vprof_check *check)
{
   uint64_t queue_ns = check->summary->counted.total.gpu_queue_ns;

   if (vprof_explains_sync(check->summary, queue_ns))
      vprof_found_cost(check, queue_ns,
                       "It is not your draws: the host has issued them, and the GPU begins late.",
                       "Look for another program that has the GPU, or for power saving.")
         ->headline = vprof_sentence(
         "Waiting for the GPU's turn limits the frame: %s of it is spent in the driver's queue.",
         vprof_text_percent(queue_ns, check->summary->counted.total.frame_ns).text);
}
