/* SPDX-License-Identifier: MIT */

/* Replays a context a submit at a time. */

#include "walk_parts.h"

static const char *const reason_words[VPROF_REASON_COUNT] = {
#define X(name, word) word,
   VPROF_REASONS(X)
#undef X
};

const char *
vprof_reason_word(uint64_t reason)
{
   return reason_words[reason < VPROF_REASON_COUNT ? reason : VPROF_REASON_OTHER];
}

static void
set_host(struct vprof_submit *submit, struct vprof_join *join, uint64_t position,
         struct vprof_joined *joined)
{
   vprof_join_advance(join, position, joined);

   bool timed = submit->context->timing != VPROF_TIMING_OFF;
   uint64_t host_ns =
      vprof_host_cost_cpu_ns(&joined->cost) + vprof_host_cost_cpu_ns(&joined->queued);
   submit->number = vprof_position_submit(position);
   submit->draws = joined->lost ? VPROF_NONE : joined->draws;
   submit->transfer_bytes = joined->lost ? VPROF_NONE : joined->bytes;
   submit->host_ns = joined->lost ? VPROF_NONE : host_ns;
   submit->gpu_ns = vprof_joined_gpu_ns(joined, timed && vprof_join_gpu_settled(join, position));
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
   if (reason == VPROF_REASON_TRANSFERS) {
      submit->number = vprof_position_submit(record->position);
      submit->draws = submit->transfer_bytes = submit->host_ns = submit->gpu_ns = VPROF_NONE;
   } else {
      set_host(submit, join, record->position, &joined);
   }

   submit->sent.ns = record->time_ns;
   submit->arrived = joined.arrived;

   vprof_host_time sent = vprof_clock_to_host(clock, submit->sent);
   bool aligned = clock->known && joined.arrived.ns;
   submit->queue_ns = aligned ? vprof_minus(joined.arrived.ns, sent.ns) : VPROF_NONE;
   submit->early_ns = aligned ? vprof_minus(sent.ns, joined.arrived.ns) : VPROF_NONE;
   submit->others_ns = aligned && vprof_context_sees_others(submit->context)
                          ? MIN(joined.held_ns, submit->queue_ns)
                          : VPROF_NONE;
}

void
vprof_walk_submits(const struct vprof_recorded_context *context,
                   void (*visit)(void *data, const struct vprof_submit *submit), void *data)
{
   g_autofree struct vprof_join *join = g_new(struct vprof_join, 1);
   struct vprof_submit submit = {
      .context = context,
      .guest_ns = VPROF_NONE,
      .wait_ns = VPROF_NONE,
      .queue_ns = VPROF_NONE,
      .early_ns = VPROF_NONE,
      .others_ns = VPROF_NONE,
   };
   enum vprof_lane lane = context->guest.present ? VPROF_LANE_GUEST : VPROF_LANE_HOST;
   struct vprof_host_frames host_frames = vprof_host_frames_for(context);
   uint64_t restarts = context->restarts;
   struct vprof_joined joined;
   struct vprof_cursor cursor;
   const struct vprof_record *record = &cursor.record;

   vprof_join_init(join, context->lanes);
   for (vprof_cursor_init(&cursor, context->lanes, lane); !cursor.ended;
        vprof_cursor_step(&cursor)) {
      vprof_host_frames_step(&host_frames, record);

      if (record->type == VPROF_RECORD_RESTART) {
         restarts -= restarts > 0;
      } else if (record->type == VPROF_RECORD_FRAME && !restarts) {
         submit.frame = record->frame.number + 1;
      } else if (record->type == VPROF_RECORD_RESUME && !restarts) {
         submit.frame = record->resume.frame;
      } else if (record->type == VPROF_RECORD_DROPPED && lane == VPROF_LANE_GUEST) {
         vprof_join_advance(join, record->position, &joined);
      } else if (record->type == VPROF_RECORD_SUBMIT) {
         read_guest_submit(&submit, join, record);
         visit(data, &submit);
      } else if (record->type == VPROF_RECORD_HOST_SUBMIT) {
         submit.frame = host_frames.number;
         submit.bytes = record->host_submit.dwords * sizeof(uint32_t);
         set_host(&submit, join, record->position | VPROF_OFFSET_END, &joined);
         visit(data, &submit);
      }
   }
   vprof_cursor_finish(&cursor);
   vprof_join_finish(join);
}
