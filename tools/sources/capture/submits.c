/* SPDX-License-Identifier: MIT */

#include "submits.h"

static void
set_host(struct vprof_submit *submit, struct vprof_join *join, uint64_t position,
         struct vprof_joined *joined)
{
   vprof_join_advance(join, position, joined);

   bool timed = submit->context->timing != VPROF_TIMING_OFF;
   uint64_t host_ns =
      vprof_host_cost_cpu_ns(&joined->cost) + vprof_host_cost_cpu_ns(&joined->queued);
   submit->draws = joined->lost ? VPROF_NONE : joined->draws;
   submit->transfer_bytes = joined->lost ? VPROF_NONE : joined->bytes;
   submit->host_ns = joined->lost ? VPROF_NONE : host_ns;
   timed &= vprof_join_gpu_settled(join, position);
   submit->gpu_ns = submit->context->timed_by_guest ? vprof_joined_own_gpu_ns(joined, timed)
                                                    : vprof_joined_gpu_ns(joined, timed);
}

static void
read_guest_submit(struct vprof_submit *submit, struct vprof_join *join,
                  const struct vprof_record *record)
{
   const struct vprof_clock_fit *clock = &submit->context->clock;
   uint64_t reason = record->submit.reason;
   struct vprof_joined joined = {0};

   submit->reason = vprof_reason_word(reason);
   submit->bytes = record->submit.dwords * sizeof(uint32_t);
   submit->guest_ns = vprof_minus(record->submit.duration_ns, record->submit.wait_ns);
   submit->wait_ns = record->submit.wait_ns;

   /* The host counts these transfers with the buffer that they did not fit in. */
   if (reason != VPROF_REASON_TRANSFERS)
      set_host(submit, join, record->position, &joined);

   submit->sent.ns = record->time_ns;
   submit->arrived = joined.arrived;
   if (!clock->known || !joined.arrived.ns)
      return;

   vprof_host_time sent = vprof_clock_to_host(clock, submit->sent);
   submit->queue_ns = vprof_minus(joined.arrived.ns, sent.ns);
   submit->early_ns = vprof_minus(sent.ns, joined.arrived.ns);
   if (vprof_context_sees_others(submit->context))
      submit->others_ns = MIN(joined.held_ns, submit->queue_ns);
}

bool
vprof_submit_read(const struct vprof_recorded_context *context, struct vprof_join *join,
                  const struct vprof_record *record, struct vprof_submit *submit)
{
   bool guest = context->guest.present;
   struct vprof_joined joined;

   if (record->type == VPROF_RECORD_DROPPED && guest)
      vprof_join_advance(join, record->position, &joined);
   if (record->type != (guest ? VPROF_RECORD_SUBMIT : VPROF_RECORD_HOST_SUBMIT))
      return false;

   *submit = (struct vprof_submit){
      .context = context,
      .number = vprof_position_submit(record->position),
      .draws = VPROF_NONE,
      .transfer_bytes = VPROF_NONE,
      .guest_ns = VPROF_NONE,
      .wait_ns = VPROF_NONE,
      .queue_ns = VPROF_NONE,
      .early_ns = VPROF_NONE,
      .others_ns = VPROF_NONE,
      .host_ns = VPROF_NONE,
      .gpu_ns = VPROF_NONE,
   };
   if (guest) {
      read_guest_submit(submit, join, record);
   } else {
      submit->bytes = record->host_submit.dwords * sizeof(uint32_t);
      set_host(submit, join, record->position | VPROF_OFFSET_END, &joined);
   }
   return true;
}
