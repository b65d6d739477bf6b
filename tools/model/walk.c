/* SPDX-License-Identifier: MIT */

#include "walk.h"

#include "common/meter/vprof_meter.h"
#include "names.h"
#include "walk_parts.h"

/* What the records in front of a frame's own have said about it. */
struct frame_notes {
   uint32_t contents;
   bool has_shares, has_between, has_host, thinned;
   struct vprof_shares_record shares;
   struct vprof_between_record between;
   struct vprof_host_sum_record host;
   uint64_t thinned_calls;
};

struct replay {
   const struct vprof_recorded_context *context;
   const struct vprof_visitor *visitor;
   struct vprof_meter meter;
   struct vprof_names names;
   struct vprof_passes passes;

   /* Waits and submits are recorded before the call that they happen in. */
   struct vprof_call call;
   struct vprof_stubbing stubbing;
   struct frame_notes notes;

   uint64_t restarts;                  /* that are yet to come */
   struct vprof_frame_record start_up; /* the sum of the frame records before them */
};

static void
read_wait(struct replay *replay, const struct vprof_record *record)
{
   struct vprof_overlap overlap = vprof_meter_wait(&replay->meter, record);

   vprof_overlap_add(&replay->call.during_wait, &overlap);
}

static void
join_call(struct replay *replay, const struct vprof_record *record)
{
   struct vprof_call *call = &replay->call;
   struct vprof_joined joined;

   vprof_meter_call(&replay->meter, record, call->kind, &joined);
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

   call->position = record->position;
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
   call->blocked_ns = MIN(record->call.blocked_ns, call->guest_ns);
   call->guest_ns -= call->blocked_ns;

   vprof_names_apply(&replay->names, &record->call, call);
   vprof_passes_assign(&replay->passes, call);
   join_call(replay, record);
   if (replay->visitor->call)
      replay->visitor->call(replay->visitor->data, call);

   call->sequence++;
   call->submits = 0;
   call->during_wait = (struct vprof_overlap){0};
}

static void
add_counts(struct vprof_frame_record *sum, const struct vprof_frame_record *part)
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

static void
give_frame(struct replay *replay, const struct vprof_record *record)
{
   const struct frame_notes *notes = &replay->notes;
   struct vprof_frame frame = {
      .context = replay->context,
      .position = record->position,
      .end_ns = record->time_ns,
      .stubbing = replay->stubbing,
      .contents = notes->contents,
      .slow = notes->shares.slow,
      .thinned = notes->thinned,
   };

   vprof_meter_frame(&replay->meter, record, &frame.figures);
   if (notes->has_host) {
      vprof_frame_metrics_read_host(&frame.figures, &notes->host);
   } else if (notes->thinned) {
      vprof_frame_metrics_set_host(&frame.figures, &(struct vprof_joined){.lost = true}, false);
      frame.lag_ns = VPROF_NONE;
   }
   if (notes->has_shares)
      vprof_frame_metrics_read_shares(&frame.figures, &notes->shares);
   if (notes->has_between)
      vprof_frame_metrics_read_between(&frame.figures, &notes->between);
   frame.has_kernel &= replay->context->has_device;
   if (notes->thinned)
      frame.calls = notes->thinned_calls;
   if (replay->context->level < VPROF_LEVEL_CALLS)
      frame.calls = VPROF_NONE;

   if (replay->visitor->frame)
      replay->visitor->frame(replay->visitor->data, &frame);

   replay->meter.sample_shared &= !notes->thinned;
   replay->stubbing.age++;
   replay->call.frame = frame.number + 1;
   replay->passes.open = false;
   replay->notes = (struct frame_notes){0};
}

static void
read_frame(struct replay *replay, const struct vprof_record *record)
{
   struct vprof_record whole = *record;

   if (replay->restarts) {
      add_counts(&replay->start_up, &record->frame);
      replay->notes = (struct frame_notes){0};
      return;
   }
   if (!record->frame.number)
      add_counts(&whole.frame, &replay->start_up);
   replay->start_up = (struct vprof_frame_record){0};
   give_frame(replay, &whole);
}

/* The host's records for the lost calls must not be given to the next one. */
static void
read_dropped(struct replay *replay, const struct vprof_record *record)
{
   vprof_meter_skip(&replay->meter, record->position);
   replay->meter.frame_joined.lost = true;
   replay->passes.open = false;
   replay->notes = (struct frame_notes){0};
   vprof_names_reset(&replay->names);
}

static void
read_note(struct replay *replay, const struct vprof_record *record)
{
   struct frame_notes *notes = &replay->notes;

   switch (record->type) {
   case VPROF_RECORD_STUBS:
      replay->stubbing =
         (struct vprof_stubbing){(uint32_t)record->stubs.stubs, (uint32_t)record->stubs.round,
                                 (uint32_t)record->stubs.arm, record->stubs.follows, 0};
      break;
   case VPROF_RECORD_RESUME:
      /* A recording that begins after frame 0 has no use for the start-up's sums. */
      if (!replay->restarts && record->resume.frame && replay->start_up.duration_ns) {
         vprof_meter_skip(&replay->meter, record->position);
         replay->start_up = (struct vprof_frame_record){0};
      }
      replay->call.frame = replay->restarts ? 0 : record->resume.frame;
      replay->call.sequence = MAX(replay->call.sequence, record->resume.calls);
      break;
   case VPROF_RECORD_RESTART:
      replay->restarts -= replay->restarts > 0;
      break;
   case VPROF_RECORD_FRAME_REST:
      replay->meter.rest.blocked_ns += record->frame_rest.blocked_ns;
      replay->meter.rest.unseen_uploads |= record->frame_rest.unseen_uploads;
      break;
   case VPROF_RECORD_SHARES:
      notes->has_shares = true;
      notes->shares = record->shares;
      break;
   case VPROF_RECORD_BETWEEN:
      notes->has_between = true;
      notes->between = record->between;
      break;
   case VPROF_RECORD_HOST_SUM:
      notes->has_host = true;
      notes->host = record->host_sum;
      break;
   case VPROF_RECORD_THINNED:
      notes->thinned = true;
      notes->thinned_calls = record->thinned.calls;
      break;
   case VPROF_RECORD_SLOWED:
      notes->contents = (uint32_t)record->slowed.contents;
      break;
   default:
      replay->passes.open &= record->type != VPROF_RECORD_TARGET;
      vprof_names_read(&replay->names, record);
   }
}

static void
read_record(struct replay *replay, const struct vprof_record *record)
{
   if (replay->visitor->part &&
       (record->type == VPROF_RECORD_WAIT || record->type == VPROF_RECORD_SUBMIT ||
        record->type == VPROF_RECORD_DROPPED))
      replay->visitor->part(replay->visitor->data, record);

   switch (record->type) {
   case VPROF_RECORD_CALL:
      read_call(replay, record);
      break;
   case VPROF_RECORD_WAIT:
      read_wait(replay, record);
      break;
   case VPROF_RECORD_SUBMIT:
      replay->call.submits++;
      vprof_meter_submit(&replay->meter, record);
      break;
   case VPROF_RECORD_FRAME:
      read_frame(replay, record);
      break;
   case VPROF_RECORD_DROPPED:
      read_dropped(replay, record);
      break;
   default:
      read_note(replay, record);
   }
}

void
vprof_walk(const struct vprof_recorded_context *context, const struct vprof_visitor *visitor)
{
   if (!context->guest.present) {
      (context->apitrace ? vprof_walk_apitrace : vprof_walk_host)(context, visitor);
      return;
   }

   g_autofree struct replay *replay = g_new0(struct replay, 1);
   struct vprof_timeline *timeline = &replay->meter.timeline;
   struct vprof_cursor cursor;

   replay->context = replay->call.context = context;
   replay->visitor = visitor;
   replay->restarts = context->restarts;
   replay->call.stubbing = &replay->stubbing;
   replay->meter.timing = context->timing;
   timeline->clock = &context->clock;
   vprof_join_init(&replay->meter.join, context->lanes);
   vprof_cursor_init(&timeline->host, context->lanes, VPROF_LANE_HOST);
   vprof_cursor_init(&timeline->gpu, context->lanes, VPROF_LANE_GPU);
   vprof_names_reset(&replay->names);

   for (vprof_cursor_init(&cursor, context->lanes, VPROF_LANE_GUEST); !cursor.ended;
        vprof_cursor_step(&cursor))
      read_record(replay, &cursor.record);

   vprof_cursor_finish(&cursor);
   vprof_cursor_finish(&timeline->host);
   vprof_cursor_finish(&timeline->gpu);
   vprof_join_finish(&replay->meter.join);
}
