/* SPDX-License-Identifier: MIT */

#include "spans.h"

struct span_walk {
   const struct vprof_recorded_context *context;
   const struct vprof_clock_fit *clock;
   struct vprof_frame_range frames;
   void (*visit)(void *data, const struct vprof_span *span);
   void *data;

   uint64_t frame; /* in progress */

   GArray *parts; /* of struct vprof_span: the next call's waits and submits */
   struct vprof_cursor host, gpu;
   struct vprof_span group, host_submit; /* open while they have a name */
};

static struct vprof_span
span_of(enum vprof_track track, uint64_t start_ns, uint64_t duration_ns, const char *name)
{
   return (struct vprof_span){track,
                              start_ns,
                              duration_ns,
                              name,
                              .submit = VPROF_NONE,
                              .bytes = VPROF_NONE,
                              .cpu_ns = VPROF_NONE};
}

static void
emit(struct span_walk *walk, struct vprof_span span, const struct vprof_call *call)
{
   span.call = call;
   if (call && span.track != VPROF_TRACK_HOST)
      span.kind = call->kind;
   if (vprof_frame_range_has(walk->frames, walk->frame))
      walk->visit(walk->data, &span);
}

static void
close_span(struct span_walk *walk, struct vprof_span *span)
{
   if (span->name)
      emit(walk, *span, NULL);
   span->name = NULL;
}

static uint64_t
aligned_ns(const struct span_walk *walk, vprof_guest_time time)
{
   return vprof_clock_to_host(walk->clock, time).ns;
}

static void
read_command(struct span_walk *walk, const struct vprof_record *record,
             const struct vprof_call *call)
{
   const struct vprof_command_record *command = &record->command;
   struct vprof_name name = vprof_side_name(&walk->context->host, command->opcode);
   struct vprof_span span =
      span_of(VPROF_TRACK_HOST, record->time_ns, command->duration_ns, name.text);
   struct vprof_host_cost cost = vprof_host_cost_of(command);
   bool in_submit = !(command->flags & VPROF_COMMAND_OUTSIDE);
   bool for_call =
      in_submit && !(command->flags & VPROF_COMMAND_QUEUED) && call &&
      vprof_position_submit(call->position) <= vprof_position_submit(record->position) + 1;

   span.kind = name.kind;
   span.cpu_ns = vprof_host_cost_cpu_ns(&cost);
   span.bytes = command->bytes ? command->bytes : VPROF_NONE;
   emit(walk, span, for_call || !walk->context->guest.present ? call : NULL);
   if (in_submit)
      walk->host_submit.duration_ns =
         vprof_minus(span.start_ns + span.duration_ns, walk->host_submit.start_ns);
}

/* Without a guest the calls are the commands, so each takes only one. */
static void
advance_host(struct span_walk *walk, uint64_t position, const struct vprof_call *call)
{
   const struct vprof_record *record = &walk->host.record;

   for (bool done = false; !done && !walk->host.ended && record->position <= position;
        vprof_cursor_step(&walk->host)) {
      if (record->type == VPROF_RECORD_COMMAND) {
         read_command(walk, record, call);
         done = !walk->context->guest.present;
      } else if (record->type == VPROF_RECORD_HOST_SUBMIT) {
         close_span(walk, &walk->host_submit);
         walk->host_submit = span_of(VPROF_TRACK_HOST_SUBMITS, record->time_ns, 0, "submit");
         walk->host_submit.submit = vprof_position_submit(record->position);
         walk->host_submit.bytes = record->host_submit.dwords * sizeof(uint32_t);
      }
   }
}

static void
advance_gpu(struct span_walk *walk, uint64_t position, const struct vprof_call *call)
{
   const struct vprof_record *record = &walk->gpu.record;
   const char *name = !call                                                       ? "GPU work"
                      : call->target && !vprof_context_times_draws(walk->context) ? call->target
                                                                                  : call->name;

   for (; !walk->gpu.ended && record->position <= position; vprof_cursor_step(&walk->gpu)) {
      if (record->type == VPROF_RECORD_SAMPLE && record->sample.status == VPROF_SAMPLE_VALID)
         emit(walk, span_of(VPROF_TRACK_GPU, record->time_ns, record->sample.duration_ns, name),
              call);
   }
}

static void
read_part(void *data, const struct vprof_record *record)
{
   struct span_walk *walk = data;
   uint64_t start_ns = aligned_ns(walk, (vprof_guest_time){record->time_ns});
   struct vprof_span span = span_of(VPROF_TRACK_WAITS, start_ns, record->wait.duration_ns, "wait");

   /* What the host did for the lost calls is not the next one's. */
   if (record->type == VPROF_RECORD_DROPPED) {
      g_array_set_size(walk->parts, 0);
      advance_host(walk, record->position, NULL);
      advance_gpu(walk, record->position, NULL);
      return;
   }
   if (record->type == VPROF_RECORD_SUBMIT) {
      span = span_of(VPROF_TRACK_SUBMITS, start_ns, record->submit.duration_ns,
                     vprof_reason_word(record->submit.reason));
      span.submit = vprof_position_submit(record->position);
      span.bytes = record->submit.dwords * sizeof(uint32_t);
   }
   g_array_append_val(walk->parts, span);
}

static void
emit_parts(struct span_walk *walk, const struct vprof_call *call)
{
   for (unsigned i = 0; i < walk->parts->len; i++)
      emit(walk, g_array_index(walk->parts, struct vprof_span, i), call);
   g_array_set_size(walk->parts, 0);
}

static void
read_guest_call(struct span_walk *walk, const struct vprof_call *call)
{
   uint64_t wait_ns = call->wait_ns == VPROF_NONE ? 0 : call->wait_ns;
   struct vprof_span span = span_of(VPROF_TRACK_CALLS, aligned_ns(walk, call->start),
                                    call->guest_ns + wait_ns + call->blocked_ns, call->name);

   if (call->group != walk->group.name) {
      close_span(walk, &walk->group);
      walk->group = span_of(VPROF_TRACK_GROUPS, span.start_ns, 0, call->group);
   }
   walk->group.duration_ns = vprof_minus(span.start_ns + span.duration_ns, walk->group.start_ns);
   emit(walk, span, call);
}

static void
read_call(void *data, const struct vprof_call *call)
{
   struct span_walk *walk = data;

   walk->frame = call->frame;
   if (call->guest_ns != VPROF_NONE)
      read_guest_call(walk, call);
   if (call->gpu_ns != VPROF_NONE && !vprof_context_has_lane(walk->context, VPROF_LANE_GPU))
      emit(walk, span_of(VPROF_TRACK_GPU, call->gpu_drawn_ns, call->gpu_ns, call->name), call);
   emit_parts(walk, call);
   advance_host(walk, call->position, call);
   advance_gpu(walk, call->position, call);
}

static void
read_frame(void *data, const struct vprof_frame *frame)
{
   struct span_walk *walk = data;
   uint64_t length_ns = frame->frame_ns, start_ns = vprof_minus(frame->end_ns, length_ns);

   walk->frame = frame->number;
   close_span(walk, &walk->group);
   emit_parts(walk, NULL);
   if (walk->context->guest.present) {
      advance_host(walk, frame->position, NULL);
      advance_gpu(walk, frame->position, NULL);
      start_ns = aligned_ns(walk, (vprof_guest_time){start_ns});
   }
   close_span(walk, &walk->host_submit);

   struct vprof_span span = span_of(VPROF_TRACK_FRAMES, start_ns, length_ns, "frame");
   span.frame = frame;
   if (length_ns != VPROF_NONE)
      emit(walk, span, NULL);
   walk->frame++;
}

const struct vprof_clock_fit *
vprof_spans_clock(const struct vprof_profile *profile)
{
   for (unsigned i = 0; i < profile->contexts->len; i++) {
      const struct vprof_recorded_context *context = profile->contexts->pdata[i];

      if (context->clock.known)
         return &context->clock;
   }
   return NULL;
}

static void
end(void *data)
{
   struct span_walk *walk = data;

   emit_parts(walk, NULL);
   advance_host(walk, UINT64_MAX, NULL);
   advance_gpu(walk, UINT64_MAX, NULL);
   close_span(walk, &walk->group);
   close_span(walk, &walk->host_submit);
   vprof_cursor_finish(&walk->host);
   vprof_cursor_finish(&walk->gpu);
   g_array_unref(walk->parts);
   g_free(walk);
}

struct vprof_visitor
vprof_spans_visitor(const struct vprof_recorded_context *context,
                    const struct vprof_clock_fit *shared_clock, struct vprof_frame_range frames,
                    void (*visit)(void *data, const struct vprof_span *span), void *data)
{
   struct span_walk *walk = g_new(struct span_walk, 1);

   *walk = (struct span_walk){
      .context = context,
      .clock = context->clock.known || !shared_clock ? &context->clock : shared_clock,
      .frames = frames,
      .visit = visit,
      .data = data,
      .parts = g_array_new(false, false, sizeof(struct vprof_span)),
   };
   vprof_context_read(context, VPROF_LANE_HOST, &walk->host);
   vprof_context_read(context, VPROF_LANE_GPU, &walk->gpu);
   return (struct vprof_visitor){read_call, read_frame, walk, read_part, .end = end};
}
