/* SPDX-License-Identifier: MIT */

#include "spans.h"

#include "walk_parts.h"

struct player {
   const struct vprof_recorded_context *context;
   const struct vprof_clock_fit *clock;
   struct vprof_frame_range frames;
   void (*visit)(void *data, const struct vprof_span *span);
   void *data;

   uint64_t frame; /* in progress */

   /* In an apitrace profile. */
   uint64_t frame_start_ns; /* or VPROF_NONE, after a frame of unknown length */
   uint64_t reached_ns;     /* the end of the last timed call */
   uint64_t gpu_free_ns;    /* when the GPU could next begin */
   uint64_t gpu_origin_ns;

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
emit(struct player *player, struct vprof_span span, const struct vprof_call *call)
{
   span.call = call;
   if (call && span.track != VPROF_TRACK_HOST)
      span.kind = call->kind;
   if (vprof_frame_range_has(player->frames, player->frame))
      player->visit(player->data, &span);
}

static void
close_span(struct player *player, struct vprof_span *span)
{
   if (span->name)
      emit(player, *span, NULL);
   span->name = NULL;
}

static uint64_t
aligned_ns(const struct player *player, vprof_guest_time time)
{
   return vprof_clock_to_host(player->clock, time).ns;
}

static void
read_command(struct player *player, const struct vprof_record *record,
             const struct vprof_call *call)
{
   const struct vprof_command_record *command = &record->command;
   struct vprof_name name = vprof_side_name(&player->context->host, command->opcode);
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
   emit(player, span, for_call || !player->context->guest.present ? call : NULL);
   if (in_submit)
      player->host_submit.duration_ns =
         vprof_minus(span.start_ns + span.duration_ns, player->host_submit.start_ns);
}

/* Without a guest the calls are the commands, so each takes only one. */
static void
advance_host(struct player *player, uint64_t position, const struct vprof_call *call)
{
   const struct vprof_record *record = &player->host.record;

   for (bool done = false; !done && !player->host.ended && record->position <= position;
        vprof_cursor_step(&player->host)) {
      if (record->type == VPROF_RECORD_COMMAND) {
         read_command(player, record, call);
         done = !player->context->guest.present;
      } else if (record->type == VPROF_RECORD_HOST_SUBMIT) {
         close_span(player, &player->host_submit);
         player->host_submit = span_of(VPROF_TRACK_HOST_SUBMITS, record->time_ns, 0, "submit");
         player->host_submit.submit = vprof_position_submit(record->position);
         player->host_submit.bytes = record->host_submit.dwords * sizeof(uint32_t);
      }
   }
}

static void
advance_gpu(struct player *player, uint64_t position, const struct vprof_call *call)
{
   const struct vprof_record *record = &player->gpu.record;
   const char *name = !call                                                         ? "GPU work"
                      : call->target && !vprof_context_times_draws(player->context) ? call->target
                                                                                    : call->name;

   for (; !player->gpu.ended && record->position <= position; vprof_cursor_step(&player->gpu)) {
      if (record->type == VPROF_RECORD_SAMPLE && record->sample.status == VPROF_SAMPLE_VALID)
         emit(player, span_of(VPROF_TRACK_GPU, record->time_ns, record->sample.duration_ns, name),
              call);
   }
}

static void
read_part(void *data, const struct vprof_record *record)
{
   struct player *player = data;
   uint64_t start_ns = aligned_ns(player, (vprof_guest_time){record->time_ns});
   struct vprof_span span = span_of(VPROF_TRACK_WAITS, start_ns, record->wait.duration_ns, "wait");

   /* What the host did for the lost calls is not the next one's. */
   if (record->type == VPROF_RECORD_DROPPED) {
      g_array_set_size(player->parts, 0);
      advance_host(player, record->position, NULL);
      advance_gpu(player, record->position, NULL);
      return;
   }
   if (record->type == VPROF_RECORD_SUBMIT) {
      span = span_of(VPROF_TRACK_SUBMITS, start_ns, record->submit.duration_ns,
                     vprof_reason_word(record->submit.reason));
      span.submit = vprof_position_submit(record->position);
      span.bytes = record->submit.dwords * sizeof(uint32_t);
   }
   g_array_append_val(player->parts, span);
}

static void
emit_parts(struct player *player, const struct vprof_call *call)
{
   for (unsigned i = 0; i < player->parts->len; i++)
      emit(player, g_array_index(player->parts, struct vprof_span, i), call);
   g_array_set_size(player->parts, 0);
}

static void
read_guest_call(struct player *player, const struct vprof_call *call)
{
   uint64_t wait_ns = call->wait_ns == VPROF_NONE ? 0 : call->wait_ns;
   struct vprof_span span = span_of(VPROF_TRACK_CALLS, aligned_ns(player, call->start),
                                    call->guest_ns + wait_ns + call->blocked_ns, call->name);

   if (call->group != player->group.name) {
      close_span(player, &player->group);
      player->group = span_of(VPROF_TRACK_GROUPS, span.start_ns, 0, call->group);
   }
   player->group.duration_ns =
      vprof_minus(span.start_ns + span.duration_ns, player->group.start_ns);
   emit(player, span, call);
}

/* The two sides are usually from two runs, which drift apart. So the GPU's work is drawn as soon
 * after its call as it could have run.
 */
static void
read_profiled_call(struct player *player, const struct vprof_call *call)
{
   bool by_cpu = player->context->apitrace->cpu.timed;
   bool timed = (by_cpu ? call->guest_ns : call->gpu_ns) != VPROF_NONE;
   uint64_t start_ns = by_cpu ? call->start.ns : call->gpu_start.ns;

   /* Under VirGL the GPU's starts are far below zero. */
   if (timed && !by_cpu && !player->gpu_origin_ns)
      player->gpu_origin_ns = start_ns - VPROF_S;
   start_ns = MAX((int64_t)(start_ns - player->gpu_origin_ns), 0);

   if (timed) {
      player->reached_ns = start_ns + (by_cpu ? call->guest_ns : call->gpu_ns);
      player->gpu_free_ns = by_cpu ? MAX(player->gpu_free_ns, start_ns) : start_ns;
   }
   if (call->gpu_ns != VPROF_NONE) {
      emit(player, span_of(VPROF_TRACK_GPU, player->gpu_free_ns, call->gpu_ns, call->name), call);
      player->gpu_free_ns += call->gpu_ns;
   }
}

static void
read_call(void *data, const struct vprof_call *call)
{
   struct player *player = data;

   player->frame = call->frame;
   if (call->guest_ns != VPROF_NONE)
      read_guest_call(player, call);
   if (player->context->apitrace)
      read_profiled_call(player, call);
   emit_parts(player, call);
   advance_host(player, call->position, call);
   advance_gpu(player, call->position, call);
}

static void
read_frame(void *data, const struct vprof_frame *frame)
{
   struct player *player = data;
   uint64_t length_ns = frame->budget.frame_ns, start_ns = vprof_minus(frame->end_ns, length_ns);

   player->frame = frame->number;
   close_span(player, &player->group);
   emit_parts(player, NULL);
   if (player->context->guest.present) {
      advance_host(player, frame->position, NULL);
      advance_gpu(player, frame->position, NULL);
      start_ns = aligned_ns(player, (vprof_guest_time){start_ns});
   } else if (player->context->apitrace) {
      start_ns = player->frame_start_ns != VPROF_NONE ? player->frame_start_ns
                                                      : vprof_minus(player->reached_ns, length_ns);
   }
   close_span(player, &player->host_submit);

   struct vprof_span span = span_of(VPROF_TRACK_FRAMES, start_ns, length_ns, "frame");
   span.frame = frame;
   if (length_ns != VPROF_NONE)
      emit(player, span, NULL);
   player->frame++;
   player->frame_start_ns = length_ns == VPROF_NONE ? VPROF_NONE : start_ns + length_ns;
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

void
vprof_spans_visit(const struct vprof_recorded_context *context,
                  const struct vprof_clock_fit *shared_clock, struct vprof_frame_range frames,
                  void (*visit)(void *data, const struct vprof_span *span), void *data)
{
   g_autoptr(GArray) parts = g_array_new(false, false, sizeof(struct vprof_span));
   struct player player = {.context = context,
                           .clock = context->clock.known || !shared_clock ? &context->clock
                                                                          : shared_clock,
                           .frames = frames,
                           .visit = visit,
                           .data = data,
                           .frame_start_ns = VPROF_NONE,
                           .parts = parts};

   vprof_cursor_init(&player.host, context->lanes, VPROF_LANE_HOST);
   vprof_cursor_init(&player.gpu, context->lanes, VPROF_LANE_GPU);
   vprof_walk(context, &(struct vprof_visitor){read_call, read_frame, &player, read_part});

   emit_parts(&player, NULL);
   advance_host(&player, UINT64_MAX, NULL);
   advance_gpu(&player, UINT64_MAX, NULL);
   close_span(&player, &player.group);
   close_span(&player, &player.host_submit);
   vprof_cursor_finish(&player.host);
   vprof_cursor_finish(&player.gpu);
}
