/* SPDX-License-Identifier: MIT */

#include "stalls.h"

enum vprof_limit
vprof_stall_limit(const struct vprof_recorded_context *context, enum vprof_cause cause,
                  uint64_t wait_ns, const struct vprof_overlap *during)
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

struct vprof_between
vprof_between_mean(const struct vprof_recorded_context *context, const struct vprof_between *sum,
                   uint64_t count)
{
   uint64_t waits = context->guest.present ? count : 0;

   return (struct vprof_between){
      .queue_ns = vprof_value_mean(sum->queue_ns, waits),
      .others_ns = vprof_value_mean(sum->others_ns, vprof_context_sees_others(context) ? waits : 0),
      .fence_ns = vprof_value_mean(sum->fence_ns, waits),
      .poll_ns = vprof_value_mean(sum->poll_ns, context->has_retires ? count : 0),
   };
}
