/* SPDX-License-Identifier: MIT */

/* Meters a guest's lane, and finds what the host did for each call and during each wait. */

#include "vprof_meter_parts.h"

static void
read_wait(struct vprof_meter *meter, const struct vprof_record *record)
{
   struct vprof_meter_workings *workings = &meter->workings;
   const struct vprof_wait_record *wait = &record->wait;

   /* What the host did before this call began cannot have been for it. */
   if (!meter->call.waited)
      vprof_timeline_take_outside(&meter->timeline, meter->last_call_end, &workings->joined.cost);
   meter->call.waited = true;

   struct vprof_overlap overlap =
      vprof_timeline_overlap(&meter->timeline, (vprof_guest_time){record->time_ns}, wait);
   vprof_budget_charge_wait(&workings->budget, wait, &overlap);
   vprof_overlap_add(&meter->call.during_wait, &overlap);
   meter->call.round_trips += wait->round_trip;
   meter->frame.round_trips += wait->round_trip;
   meter->frame.kernel_wait_ns += wait->duration_ns;
   if (wait->cause == VPROF_CAUSE_PRESENT)
      workings->present_wait_ns += wait->duration_ns;
}

static void
read_submit(struct vprof_meter *meter, const struct vprof_record *record)
{
   const struct vprof_submit_record *submit = &record->submit;
   struct vprof_frame *frame = &meter->frame;

   vprof_timeline_submit(&meter->timeline, (vprof_guest_time){record->time_ns}, record->position);
   frame->kernel_submit_ns += submit->duration_ns;
   frame->kernel_wait_ns = vprof_minus(frame->kernel_wait_ns, submit->wait_ns);
   frame->submits++;
   frame->command_bytes += submit->dwords * sizeof(uint32_t);
   meter->call.submits++;
}

/* A marker can end a frame in mid-pass. That pass's time is then no single frame's. */
static void
advance(struct vprof_meter *meter, uint64_t position, bool gpu_work, struct vprof_joined *joined)
{
   vprof_join_advance(&meter->join, position, joined);

   meter->awaits_sample |= gpu_work && meter->timing == VPROF_TIMING_PASS;
   if (joined->valid_samples || joined->invalid_samples) {
      joined->invalid_samples += meter->sample_shared;
      meter->workings.mid_pass |= meter->sample_shared;
      meter->awaits_sample = meter->sample_shared = false;
   }
}

static void
join_call(struct vprof_meter *meter, const struct vprof_record *record, enum vprof_kind kind)
{
   struct vprof_meter_workings *workings = &meter->workings;
   struct vprof_joined *joined = &meter->call.joined;
   uint64_t queued_bytes = record->call.queued_bytes;

   advance(meter, record->position,
           vprof_kind_uses_gpu(kind) && !(record->call.flags & VPROF_CALL_NO_COMMANDS), joined);
   if (meter->call.waited)
      vprof_timeline_take_outside(&meter->timeline, meter->last_call_end, &joined->cost);

   if (vprof_kind_is_ours(kind)) {
      vprof_host_cost_add(&workings->joined.queued, &joined->queued);
      workings->joined.lost |= joined->lost;
   } else {
      vprof_joined_add(&workings->joined, joined);
   }

   /* The frame has the queued transfers already, so this comes after. */
   if (queued_bytes && kind == VPROF_KIND_HUD)
      vprof_join_claim_rest(&meter->join, record->position, &workings->hud_cost);
   else if (queued_bytes)
      joined->lost |=
         !vprof_join_claim(&meter->join, record->position, queued_bytes, &joined->cost);
}

static void
read_call(struct vprof_meter *meter, const struct vprof_record *record)
{
   struct vprof_metered_call *call = &meter->call;

   call->kind = vprof_meter_kind(meter, record->call.function);
   meter->last_call_end.ns = record->time_ns + record->call.duration_ns;
   join_call(meter, record, call->kind);

   meter->frame.calls++;
   if (vprof_kind_is_ours(call->kind))
      meter->frame.round_trips = vprof_minus(meter->frame.round_trips, call->round_trips);
   if (call->kind == VPROF_KIND_HUD &&
       vprof_position_submit(record->position) == vprof_position_submit(meter->position))
      meter->workings.hud_bytes +=
         vprof_minus(record->position, meter->position) * sizeof(uint32_t);
   meter->position = record->position;

   if (meter->visitor.call)
      meter->visitor.call(meter->visitor.data, record, call);
   if (call->waited)
      call->during_wait = (struct vprof_overlap){0};
   call->submits = call->round_trips = 0;
   call->waited = false;
}

static void
join_frame(struct vprof_meter *meter, const struct vprof_record *record)
{
   struct vprof_meter_workings *workings = &meter->workings;
   const struct vprof_clock_fit *clock = meter->timeline.clock;
   struct vprof_frame *frame = &meter->frame;
   vprof_guest_time end = {record->time_ns};
   struct vprof_joined rest;

   advance(meter, record->position, record->frame.draws && !workings->joined.valid_samples, &rest);
   meter->sample_shared |= meter->awaits_sample && record->position & VPROF_OFFSET_END;
   meter->awaits_sample = false;
   vprof_timeline_take_outside(&meter->timeline, end, &rest.cost);
   vprof_joined_add(&workings->joined, &rest);
   vprof_host_cost_subtract(&workings->joined.queued, &workings->hud_cost);

   bool settled = meter->timing != VPROF_TIMING_OFF && !meter->sample_shared &&
                  vprof_join_gpu_settled(&meter->join, record->position);
   vprof_joined_to_frame(&workings->joined, settled, frame);
   if (meter->timed_by_guest && !workings->dropped)
      vprof_joined_gpu_to_frame(&workings->joined, settled, frame);
   if (frame->gpu_gap != VPROF_GPU_GAP_LOST && (meter->sample_shared || workings->mid_pass))
      frame->gpu_gap = VPROF_GPU_GAP_MID_PASS;
   if (frame->host_ns != VPROF_NONE && clock->known)
      frame->lag_ns = vprof_minus(workings->joined.end.ns, vprof_clock_to_host(clock, end).ns);
   if (frame->host_ns != VPROF_NONE)
      frame->host_spin_ns = vprof_min(meter->timeline.spin_ns, frame->host_ns);
   meter->timeline.spin_ns = 0;
}

/* A program that waits once in many frames finds out only then that it was keeping pace. Those
 * frames have been given, so the next make up for them, for as long as the host is as busy.
 */
static void
close_budget(struct vprof_meter *meter, const struct vprof_frame_record *record)
{
   struct vprof_frame *frame = &meter->frame;
   struct vprof_path *moved = &meter->timeline.moved;
   bool measured =
      (frame->lag_ns != VPROF_NONE || meter->timed_by_guest) && frame->gpu_ns != VPROF_NONE;

   if (!measured || vprof_value_or_0(frame->host_ns) + frame->gpu_ns < record->duration_ns / 2) {
      for (unsigned i = 0; i < VPROF_PATH_PARTS; i++)
         moved->ns[i] -= meter->owed.ns[i];
   }
   vprof_budget_close(&meter->workings.budget, record, measured, moved, &frame->metrics);
   meter->owed = *moved;
   if (meter->timed_by_guest)
      frame->queue_ns = frame->others_ns = frame->fence_poll_ns = frame->gpu_queue_ns = VPROF_NONE;
}

static void
end_frame(struct vprof_meter *meter, const struct vprof_record *record)
{
   struct vprof_meter_workings *workings = &meter->workings;
   struct vprof_frame *frame = &meter->frame;

   join_frame(meter, record);
   close_budget(meter, &record->frame);
   vprof_metrics_decode(&frame->metrics, record);
   frame->number = record->frame.number;
   frame->position = record->position;
   frame->end_ns = record->time_ns;
   frame->command_bytes = vprof_minus(frame->command_bytes, workings->hud_bytes);
   frame->app_and_driver_ns = frame->app_ns + frame->driver_ns;
   frame->guest_ns =
      frame->app_ns + vprof_minus(frame->driver_ns + frame->present_ns,
                                  workings->present_wait_ns + workings->rest.blocked_ns);
   frame->window_wait_ns = vprof_min(frame->present_ns, workings->rest.blocked_ns);
   if (workings->rest.unseen_uploads)
      frame->uploads = frame->upload_bytes = VPROF_NONE;

   if (frame->thinned) {
      vprof_joined_to_frame(&(struct vprof_joined){.lost = true}, false, frame);
      frame->lag_ns = frame->host_spin_ns = VPROF_NONE;
      meter->sample_shared = false;
   }
   for (unsigned i = 0; i < workings->stored_count; i++) {
      const struct vprof_record *stored = &workings->stored[i];

      /* It cannot store that the host's times are missing. */
      if (stored->type == VPROF_RECORD_HOST_SUM && meter->timed_by_guest)
         frame->gpu_ns = stored->host_sum.gpu_ns - 1;
      else
         vprof_metrics_decode(&frame->metrics, stored);
   }

   vprof_meter_end_frame(meter);
   meter->stubbing.age++;
}

static void
add_frame_record(struct vprof_frame_record *sum, const struct vprof_frame_record *part)
{
   sum->duration_ns += part->duration_ns;
   sum->draws += part->draws;
   sum->idle_ns += part->idle_ns;
   sum->driver_ns += part->driver_ns;
   sum->wait_ns += part->wait_ns;
   sum->present_ns += part->present_ns;
   sum->upload_ns += part->upload_ns;
   sum->readback_ns += part->readback_ns;
   sum->compile_ns += part->compile_ns;
   sum->uploads += part->uploads;
   sum->upload_bytes += part->upload_bytes;
   sum->readbacks += part->readbacks;
   sum->readback_bytes += part->readback_bytes;
}

/* One that comes before a restart was a wrong guess, and is a part of frame 0. */
static void
read_frame(struct vprof_meter *meter, const struct vprof_record *record)
{
   struct vprof_record whole = *record;

   if (meter->restarts) {
      add_frame_record(&meter->start_up, &record->frame);
      meter->workings.stored_count = meter->frame.contents = 0;
      meter->frame.slow = meter->frame.thinned = false;
      return;
   }
   if (!record->frame.number)
      add_frame_record(&whole.frame, &meter->start_up);
   meter->start_up = (struct vprof_frame_record){0};
   end_frame(meter, &whole);
}

static void
read_stored(struct vprof_meter *meter, const struct vprof_record *record)
{
   struct vprof_meter_workings *workings = &meter->workings;

   meter->frame.slow |= record->type == VPROF_RECORD_SHARES && record->shares.slow;
   meter->frame.thinned |= record->type == VPROF_RECORD_THINNED;
   if (workings->stored_count < sizeof(workings->stored) / sizeof(workings->stored[0]))
      workings->stored[workings->stored_count++] = *record;
}

/* The host's records for calls that are not known must not be given to the next one. */
static void
skip(struct vprof_meter *meter, uint64_t position)
{
   struct vprof_joined skipped;

   vprof_join_advance(&meter->join, position, &skipped);
   meter->timeline.moved = meter->owed = (struct vprof_path){0};
   vprof_meter_begin_frame(meter);
}

void
vprof_meter_skip_to(struct vprof_meter *meter, const struct vprof_record *record)
{
   vprof_timeline_take_outside(&meter->timeline, (vprof_guest_time){record->time_ns},
                               &(struct vprof_host_cost){0});
   skip(meter, record->position);

   /* Nothing is known of what led here, so no path is longer than another. */
   meter->timeline.host_path = meter->timeline.gpu_path = meter->timeline.guest_path;
}

/* A recording that begins after frame 0 has no use for the start-up's sums. */
static void
read_resume(struct vprof_meter *meter, const struct vprof_record *record)
{
   if (!meter->restarts && record->resume.frame && meter->start_up.duration_ns) {
      skip(meter, record->position);
      meter->start_up = (struct vprof_frame_record){0};
   }
}

void
vprof_meter_read_guest(struct vprof_meter *meter, const struct vprof_record *record)
{
   switch (record->type) {
   case VPROF_RECORD_CALL:
      read_call(meter, record);
      return;
   case VPROF_RECORD_WAIT:
      read_wait(meter, record);
      break;
   case VPROF_RECORD_SUBMIT:
      read_submit(meter, record);
      break;
   case VPROF_RECORD_FRAME:
      read_frame(meter, record);
      break;
   case VPROF_RECORD_RESUME:
      read_resume(meter, record);
      break;
   case VPROF_RECORD_DROPPED:
      skip(meter, record->position);
      meter->workings.joined.lost = meter->workings.dropped = true;
      break;
   case VPROF_RECORD_STUBS:
      meter->stubbing = vprof_stubbing_of(&record->stubs);
      break;
   case VPROF_RECORD_COUNT:
      vprof_metrics_decode(&meter->frame.metrics, record);
      break;
   case VPROF_RECORD_FRAME_REST:
      meter->workings.rest.blocked_ns += record->frame_rest.blocked_ns;
      meter->workings.rest.unseen_uploads |= record->frame_rest.unseen_uploads;
      break;
   case VPROF_RECORD_SLEEP:
      meter->frame.sleep = record->sleep;
      break;
   case VPROF_RECORD_IMAGE:
      meter->frame.image = record->image.hash;
      break;
   case VPROF_RECORD_SLOWED:
      meter->frame.contents = (uint32_t)record->slowed.contents;
      break;
   case VPROF_RECORD_THINNED:
   case VPROF_RECORD_SHARES:
   case VPROF_RECORD_BETWEEN:
   case VPROF_RECORD_HOST_SUM:
      read_stored(meter, record);
      break;
   default:
      break;
   }
   vprof_meter_number(meter, record);
}
