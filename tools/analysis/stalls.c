/* SPDX-License-Identifier: MIT */

#include "stalls.h"

enum vprof_limit
vprof_stall_limit(const struct vprof_context *context, enum vprof_cause cause, uint64_t wait_ns,
                  const struct vprof_overlap *during)
{
   bool presenting = cause == VPROF_CAUSE_PRESENT;
   bool measured = context->clock.known && context->samples[VPROF_SAMPLE_VALID];
   struct vprof_budget budget = {0};

   /* As if the frame were this wait and nothing else. */
   vprof_budget_charge_wait(&budget, &(struct vprof_wait_record){wait_ns, cause, 0}, during);
   vprof_budget_close(&budget,
                      &(struct vprof_frame_record){
                         .duration_ns = wait_ns,
                         .wait_ns = presenting ? 0 : wait_ns,
                         .present_ns = presenting ? wait_ns : 0,
                      },
                      measured);
   return vprof_budget_limit(&budget);
}
