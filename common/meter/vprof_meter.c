/* SPDX-License-Identifier: MIT */

#include "vprof_meter.h"

static void
begin_frame(struct vprof_meter *meter)
{
   meter->frame = (struct vprof_frame_metrics){0};
   meter->frame_joined = (struct vprof_joined){0};
   meter->rest = (struct vprof_frame_rest_record){0};
   meter->present_wait_ns = meter->hud_bytes = 0;
   meter->hud_cost = (struct vprof_host_cost){0};
}

struct vprof_overlap
vprof_meter_wait(struct vprof_meter *meter, const struct vprof_record *record)
{
   /* What the host did before this call began cannot have been for it. */
   if (!meter->waited)
      vprof_timeline_take_outside(&meter->timeline, meter->last_call_end,
                                  &meter->frame_joined.cost);
   meter->waited = true;

   struct vprof_overlap overlap =
      vprof_timeline_overlap(&meter->timeline, (vprof_guest_time){record->time_ns}, &record->wait);
   meter->frame.kernel.wait_ns += record->wait.duration_ns;
   vprof_budget_charge_wait(&meter->frame.budget, &record->wait, &overlap);
   meter->call_round_trips += record->wait.round_trip;
   if (record->wait.cause == VPROF_CAUSE_PRESENT)
      meter->present_wait_ns += record->wait.duration_ns;
   return overlap;
}

void
vprof_meter_submit(struct vprof_meter *meter, const struct vprof_record *record)
{
   struct vprof_kernel_cost *kernel = &meter->frame.kernel;

   kernel->submit_ns += record->submit.duration_ns;
   kernel->wait_ns = vprof_minus(kernel->wait_ns, record->submit.wait_ns);
   meter->frame.traffic.submits++;
   meter->frame.traffic.command_bytes += record->submit.dwords * sizeof(uint32_t);
}

/* A marker can end a frame in mid-pass. That pass's time is then no single frame's. */
static void
advance(struct vprof_meter *meter, uint64_t position, bool gpu_work, struct vprof_joined *joined)
{
   vprof_join_advance(&meter->join, position, joined);

   meter->awaits_sample |= gpu_work && meter->timing == VPROF_TIMING_PASS;
   if (joined->valid_samples || joined->invalid_samples) {
      joined->invalid_samples += meter->sample_shared;
      if (meter->sample_shared)
         meter->frame.gpu_gap = VPROF_GPU_GAP_MID_PASS;
      meter->awaits_sample = meter->sample_shared = false;
   }
}

void
vprof_meter_call(struct vprof_meter *meter, const struct vprof_record *record, enum vprof_kind kind,
                 struct vprof_joined *joined)
{
   bool gpu_work = vprof_kind_uses_gpu(kind) && !(record->call.flags & VPROF_CALL_NO_COMMANDS);

   meter->last_call_end.ns = record->time_ns + record->call.duration_ns;
   advance(meter, record->position, gpu_work, joined);
   if (meter->waited)
      vprof_timeline_take_outside(&meter->timeline, meter->last_call_end, &joined->cost);
   meter->waited = false;
   meter->frame.calls++;

   meter->frame.traffic.round_trips += vprof_kind_is_ours(kind) ? 0 : meter->call_round_trips;
   meter->call_round_trips = 0;
   if (kind == VPROF_KIND_HUD &&
       vprof_position_submit(record->position) == vprof_position_submit(meter->position))
      meter->hud_bytes += vprof_minus(record->position, meter->position) * sizeof(uint32_t);
   meter->position = record->position;

   if (vprof_kind_is_ours(kind)) {
      vprof_host_cost_add(&meter->frame_joined.queued, &joined->queued);
      meter->frame_joined.lost |= joined->lost;
   } else {
      vprof_joined_add(&meter->frame_joined, joined);
   }

   /* The frame has the queued transfers already, so this comes after. */
   if (record->call.queued_bytes && kind == VPROF_KIND_HUD)
      vprof_join_claim_rest(&meter->join, record->position, &meter->hud_cost);
   else if (record->call.queued_bytes &&
            !vprof_join_claim(&meter->join, record->position, record->call.queued_bytes,
                              &joined->cost))
      joined->lost = true;
}

void
vprof_meter_frame(struct vprof_meter *meter, const struct vprof_record *record,
                  struct vprof_frame_metrics *figures)
{
   const struct vprof_clock_fit *clock = meter->timeline.clock;
   const struct vprof_guest_cost *guest = &figures->budget.guest;
   vprof_guest_time end = {record->time_ns};
   struct vprof_joined rest;

   advance(meter, record->position, record->frame.draws && !meter->frame_joined.valid_samples,
           &rest);
   meter->sample_shared |= meter->awaits_sample && record->position & VPROF_OFFSET_END;
   meter->awaits_sample = false;
   vprof_timeline_take_outside(&meter->timeline, end, &rest.cost);
   vprof_timeline_pass_gpu(&meter->timeline, end);
   vprof_joined_add(&meter->frame_joined, &rest);

   *figures = meter->frame;
   figures->traffic.command_bytes = vprof_minus(figures->traffic.command_bytes, meter->hud_bytes);
   vprof_host_cost_subtract(&meter->frame_joined.queued, &meter->hud_cost);
   vprof_frame_metrics_set_host(figures, &meter->frame_joined,
                                meter->timing != VPROF_TIMING_OFF && !meter->sample_shared &&
                                   vprof_join_gpu_settled(&meter->join, record->position));
   if (figures->host_ns != VPROF_NONE &&
       (meter->sample_shared || meter->frame.gpu_gap == VPROF_GPU_GAP_MID_PASS))
      figures->gpu_gap = VPROF_GPU_GAP_MID_PASS;

   bool aligned = clock->known && figures->host_ns != VPROF_NONE;
   figures->has_kernel = true;
   figures->has_between = aligned && figures->gpu_ns != VPROF_NONE;
   vprof_budget_close(&figures->budget, &record->frame, figures->has_between);
   figures->lag_ns =
      aligned ? vprof_minus(meter->frame_joined.end.ns, vprof_clock_to_host(clock, end).ns)
              : VPROF_NONE;

   figures->number = record->frame.number;
   figures->draws = record->frame.draws;
   figures->guest_ns = guest->app_ns + vprof_minus(guest->driver_ns + guest->present_ns,
                                                   meter->present_wait_ns + meter->rest.blocked_ns);
   figures->traffic.uploads = meter->rest.unseen_uploads ? VPROF_NONE : record->frame.uploads;
   figures->traffic.upload_bytes =
      meter->rest.unseen_uploads ? VPROF_NONE : record->frame.upload_bytes;
   figures->traffic.readbacks = record->frame.readbacks;
   figures->traffic.readback_bytes = record->frame.readback_bytes;
   begin_frame(meter);
}

void
vprof_meter_skip(struct vprof_meter *meter, uint64_t position)
{
   struct vprof_joined skipped;

   vprof_join_advance(&meter->join, position, &skipped);
   begin_frame(meter);
}
