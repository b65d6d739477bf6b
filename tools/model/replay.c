/* SPDX-License-Identifier: MIT */

#include "replay.h"

#include "names.h"
#include "replay_parts.h"
#include "timeline.h"

struct replay {
   const struct vprof_context *context;
   const struct vprof_visitor *visitor;
   struct vprof_join join;
   struct vprof_timeline timeline;
   struct vprof_names names;
   struct vprof_passes passes;

   /* Waits and submits are recorded before the call that they happen in. */
   struct vprof_call call;
   vprof_guest_time last_call_end;
   bool waited;

   struct vprof_stubbing stubbing;
   struct vprof_frame frame;
   struct vprof_joined frame_joined;
   uint64_t present_wait_ns;

   bool awaits_sample; /* there has been GPU work since the last sample */
   bool sample_shared; /* the next one also covers work of an earlier frame */
};

static void
begin_frame(struct replay *replay, uint64_t number)
{
   replay->frame = (struct vprof_frame){.context = replay->context, .number = number};
   replay->frame_joined = (struct vprof_joined){0};
   replay->present_wait_ns = 0;
   replay->passes.open = false;
}

static void
read_wait(struct replay *replay, const struct vprof_record *record)
{
   /* What the host did before this call began cannot have been for it. */
   if (!replay->waited)
      vprof_timeline_take_outside(&replay->timeline, replay->last_call_end,
                                  &replay->frame_joined.cost);
   replay->waited = true;

   struct vprof_overlap overlap = vprof_timeline_overlap(
      &replay->timeline, (vprof_guest_time){record->time_ns}, record->wait.duration_ns);
   vprof_budget_charge_wait(&replay->frame.budget, &record->wait, &overlap);
   replay->frame.traffic.round_trips += record->wait.round_trip;
   if (record->wait.cause == VPROF_CAUSE_PRESENT)
      replay->present_wait_ns += record->wait.duration_ns;
   vprof_overlap_add(&replay->call.during_wait, &overlap);
}

static void
read_submit(struct replay *replay, const struct vprof_record *record)
{
   replay->call.submits++;
   replay->frame.traffic.submits++;
   replay->frame.traffic.command_bytes += record->submit.dwords * sizeof(uint32_t);
}

/* A marker can end a frame in mid-pass. That pass's time is then no single frame's. */
static void
advance(struct replay *replay, uint64_t position, bool gpu_work, struct vprof_joined *joined)
{
   vprof_join_advance(&replay->join, position, joined);

   replay->awaits_sample |= gpu_work && replay->context->timing == VPROF_TIMING_PASS;
   if (joined->valid_samples || joined->invalid_samples) {
      joined->invalid_samples += replay->sample_shared;
      replay->awaits_sample = replay->sample_shared = false;
   }
}

static void
join_call(struct replay *replay, const struct vprof_record *record)
{
   struct vprof_call *call = &replay->call;
   struct vprof_joined joined;

   advance(replay, record->position, call->pass && !call->empty, &joined);
   if (replay->waited)
      vprof_timeline_take_outside(&replay->timeline, replay->last_call_end, &joined.cost);

   if (call->kind == VPROF_KIND_HUD) {
      vprof_host_cost_add(&replay->frame_joined.queued, &joined.queued);
      replay->frame_joined.lost |= joined.lost;
   } else {
      vprof_joined_add(&replay->frame_joined, &joined);
   }

   /* The frame has the queued transfers already, so this comes after. */
   if (record->call.queued_bytes &&
       !vprof_join_claim(&replay->join, record->position, record->call.queued_bytes, &joined.cost))
      joined.lost = true;
   vprof_call_set_host(call, &joined);

   /* An empty draw sends nothing, so there is nothing to find but its place. */
   bool found = call->empty ? !joined.lost : joined.draws > 0;
   if (call->empty && replay->context->has_counters)
      call->counts = (struct vprof_counts){0};
   call->draws_joined = found ? call->draws : 0;
}

static void
read_call(struct replay *replay, const struct vprof_record *record)
{
   struct vprof_name function = vprof_side_name(&replay->context->guest, record->call.function);
   struct vprof_call *call = &replay->call;

   call->frame = replay->frame.number;
   call->function = function.text;
   call->kind = function.kind;
   call->cause = (enum vprof_cause)MIN(record->call.cause, VPROF_CAUSE_COUNT);
   call->draws = call->kind == VPROF_KIND_DRAW ? 1 + record->call.extra_draws : 0;
   call->bytes = record->call.bytes ? record->call.bytes : VPROF_NONE;
   call->empty = record->call.flags & VPROF_CALL_NO_COMMANDS;
   call->amplified = record->call.flags & VPROF_CALL_AMPLIFIED;
   call->partly_stubbed = record->call.flags & VPROF_CALL_PARTLY_STUBBED;
   call->start.ns = record->time_ns;
   call->wait_ns = record->call.wait_ns;
   call->guest_ns = vprof_minus(record->call.duration_ns, record->call.wait_ns);
   replay->last_call_end.ns = record->time_ns + record->call.duration_ns;

   vprof_names_apply(&replay->names, &record->call, call);
   vprof_passes_assign(&replay->passes, call);
   join_call(replay, record);
   if (replay->visitor->call)
      replay->visitor->call(replay->visitor->data, call);

   replay->frame.calls++;
   call->sequence++;
   call->submits = 0;
   call->during_wait = (struct vprof_overlap){0};
   replay->waited = false;
}

static void
read_frame(struct replay *replay, const struct vprof_record *record)
{
   const struct vprof_clock_fit *clock = &replay->context->clock;
   struct vprof_frame *frame = &replay->frame;
   const struct vprof_guest_cost *guest = &frame->budget.guest;
   vprof_guest_time end = {record->time_ns};
   struct vprof_joined rest;

   advance(replay, record->position, record->frame.draws && !replay->frame_joined.valid_samples,
           &rest);
   replay->sample_shared |= replay->awaits_sample && record->position & VPROF_OFFSET_END;
   replay->awaits_sample = false;
   vprof_timeline_take_outside(&replay->timeline, end, &rest.cost);
   vprof_joined_add(&replay->frame_joined, &rest);
   vprof_frame_set_host(frame, &replay->frame_joined,
                        !replay->sample_shared &&
                           vprof_join_gpu_settled(&replay->join, record->position));

   bool aligned = clock->known && frame->host_ns != VPROF_NONE;
   vprof_budget_close(&frame->budget, &record->frame, aligned && frame->gpu_ns != VPROF_NONE);
   frame->lag_ns = aligned
                      ? vprof_minus(replay->frame_joined.end.ns, vprof_clock_to_host(clock, end).ns)
                      : VPROF_NONE;

   frame->number = record->frame.number;
   frame->stubbing = replay->stubbing;
   replay->stubbing.age++;
   frame->draws = record->frame.draws;
   if (replay->context->level < VPROF_LEVEL_CALLS)
      frame->calls = VPROF_NONE;
   frame->guest_ns =
      guest->app_ns + guest->driver_ns + vprof_minus(guest->present_ns, replay->present_wait_ns);
   frame->traffic.uploads = record->frame.uploads;
   frame->traffic.upload_bytes = record->frame.upload_bytes;
   frame->traffic.readbacks = record->frame.readbacks;
   frame->traffic.readback_bytes = record->frame.readback_bytes;

   if (replay->visitor->frame)
      replay->visitor->frame(replay->visitor->data, frame);
   begin_frame(replay, frame->number + 1);
}

/* The host's records for the lost calls must not be given to the next one. */
static void
read_dropped(struct replay *replay, const struct vprof_record *record)
{
   struct vprof_joined skipped;

   vprof_join_advance(&replay->join, record->position, &skipped);
   begin_frame(replay, replay->frame.number);
   replay->frame_joined.lost = true;
   vprof_names_reset(&replay->names);
}

static void
read_record(struct replay *replay, const struct vprof_record *record)
{
   switch (record->type) {
   case VPROF_RECORD_CALL:
      read_call(replay, record);
      break;
   case VPROF_RECORD_WAIT:
      read_wait(replay, record);
      break;
   case VPROF_RECORD_SUBMIT:
      read_submit(replay, record);
      break;
   case VPROF_RECORD_FRAME:
      read_frame(replay, record);
      break;
   case VPROF_RECORD_DROPPED:
      read_dropped(replay, record);
      break;
   case VPROF_RECORD_STUBS:
      replay->stubbing =
         (struct vprof_stubbing){(uint32_t)record->stubs.stubs, (uint32_t)record->stubs.round,
                                 (uint32_t)record->stubs.arm, record->stubs.follows, 0};
      break;
   case VPROF_RECORD_RESUME:
      replay->frame.number = record->resume.frame;
      break;
   default:
      replay->passes.open &= record->type != VPROF_RECORD_TARGET;
      vprof_names_read(&replay->names, record);
   }
}

void
vprof_replay(const struct vprof_context *context, const struct vprof_visitor *visitor)
{
   if (!context->guest.present) {
      (context->apitrace ? vprof_replay_apitrace : vprof_replay_host)(context, visitor);
      return;
   }

   g_autofree struct replay *replay = g_new0(struct replay, 1);
   struct vprof_cursor cursor;

   replay->context = replay->call.context = context;
   replay->visitor = visitor;
   replay->call.stubbing = &replay->stubbing;
   vprof_join_init(&replay->join, context);
   vprof_timeline_init(&replay->timeline, context);
   vprof_names_reset(&replay->names);
   begin_frame(replay, 0);

   for (vprof_cursor_init(&cursor, context->lanes, VPROF_LANE_GUEST); !cursor.ended;
        vprof_cursor_step(&cursor))
      read_record(replay, &cursor.record);

   vprof_cursor_finish(&cursor);
   vprof_timeline_finish(&replay->timeline);
   vprof_join_finish(&replay->join);
}
