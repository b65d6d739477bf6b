/* SPDX-License-Identifier: MIT */

#include "cpu_walk.h"

#include "follow.h"
#include "processes.h"

/* For how long after its last command a driver's threads may still be at a context's work. */
#define DRIVER_LAG_NS (1 * VPROF_S)

/* On the guest's clock if there is a guest. */
static uint64_t
start_of(const struct vprof_recorded_context *context)
{
   const struct vprof_frame_time *first = (const struct vprof_frame_time *)context->frames->data;

   if (!context->guest.present)
      return context->host_first.ns;
   return context->frames->len ? first->end_ns - first->duration_ns : context->first_ns;
}

static uint64_t
end_of(const struct vprof_recorded_context *context)
{
   return context->guest.present ? context->last_ns : context->host_last.ns;
}

static GPtrArray *
longer_contexts(const struct vprof_recorded_context *context)
{
   const GPtrArray *contexts = context->profile->contexts;
   GPtrArray *longer = g_ptr_array_new();

   for (unsigned i = 0; i < contexts->len; i++) {
      const struct vprof_recorded_context *other = contexts->pdata[i];

      if (start_of(other) <= end_of(context) && end_of(other) >= start_of(context) &&
          (other->frames->len != context->frames->len ? other->frames->len > context->frames->len
                                                      : other->index < context->index) &&
          vprof_is_same_program(other, context))
         g_ptr_array_add(longer, (void *)other);
   }
   return longer;
}

static bool
is_repeated(struct vprof_cpu_walk *walk, uint64_t time_ns)
{
   if (!walk->longer)
      walk->longer = longer_contexts(walk->context);
   for (unsigned i = 0; i < walk->longer->len; i++) {
      if (time_ns >= start_of(walk->longer->pdata[i]) && time_ns <= end_of(walk->longer->pdata[i]))
         return true;
   }
   return false;
}

static struct vprof_cpu_sample
current(const struct vprof_cpu_walk *walk, enum vprof_cpu_side side, uint64_t frame)
{
   const struct vprof_cpu_reader *reader = &walk->readers[side];

   return (struct vprof_cpu_sample){walk->context,
                                    frame,
                                    reader->time_ns,
                                    reader->cpu_ns,
                                    reader->stack,
                                    &reader->thread,
                                    .call = reader->stack->gl_call};
}

static const char *
name_of_call(const struct vprof_cpu_walk *walk, const struct vprof_call_record *call)
{
   const char *gl_name =
      call->activity < VPROF_ACTIVITY_COUNT ? vprof_activity_names[call->activity] : NULL;

   return gl_name ? gl_name : vprof_side_name(&walk->context->guest, call->function).text;
}

static bool
ends_copy(const struct vprof_cpu_walk *walk, const struct vprof_call_record *call)
{
   return (call->cause == VPROF_CAUSE_UPLOAD || call->cause == VPROF_CAUSE_READBACK) &&
          !g_strcmp0(vprof_side_name(&walk->context->guest, call->function).text, "texture_unmap");
}

/* Recording may have begun later than sampling, or have had gaps. */
static bool
was_recorded(const struct vprof_recorded_context *context, uint64_t time_ns)
{
   unsigned index = vprof_frame_index_at(context, (vprof_guest_time){time_ns});

   if (index == context->frames->len)
      return time_ns >= start_of(context);

   const struct vprof_frame_time *frame =
      &g_array_index(context->frames, struct vprof_frame_time, index);
   return frame->end_ns - time_ns <= frame->duration_ns;
}

static void
give_guest_sample(struct vprof_cpu_walk *walk, const struct vprof_record *record, uint64_t frame)
{
   struct vprof_cpu_sample sample = current(walk, VPROF_CPU_GUEST, frame);
   enum vprof_layer layer = sample.stack->layer;
   bool by_call = record->type == VPROF_RECORD_CALL;

   sample.on_frame_thread = sample.thread->id == walk->thread;
   if (sample.on_frame_thread && by_call && sample.time_ns >= record->time_ns) {
      if (!sample.call && layer != VPROF_LAYER_KERNEL)
         sample.call = name_of_call(walk, &record->call);
      if (ends_copy(walk, &record->call))
         vprof_frontend_add(&walk->split.copying, &sample, true);
   } else if (sample.on_frame_thread &&
              ((by_call && walk->context->level >= VPROF_LEVEL_CALLS) ||
               (layer != VPROF_LAYER_GUEST_DRIVER && layer != VPROF_LAYER_PROFILER))) {
      vprof_frontend_add(&walk->split.app, &sample, false);
   }
   if (walk->visitor->sample) {
      sample.repeated = is_repeated(walk, sample.time_ns);
      walk->visitor->sample(walk->visitor->data, &sample);
   }
}

static void
read_guest(struct vprof_cpu_walk *walk, const struct vprof_record *record, uint64_t end_ns,
           uint64_t frame)
{
   struct vprof_cpu_reader *reader = &walk->readers[VPROF_CPU_GUEST];

   for (; reader->stack && reader->time_ns < end_ns; vprof_cpu_reader_step(reader)) {
      if (was_recorded(walk->context, reader->time_ns))
         give_guest_sample(walk, record, frame);
   }
}

/* Leaves the host's reader on the next sample that is this context's, and finds its command. */
static void
find_command(struct vprof_cpu_walk *walk)
{
   struct vprof_cpu_reader *reader = &walk->readers[VPROF_CPU_HOST];
   struct vprof_cursor *cursor = &walk->commands;
   const struct vprof_record *command = &walk->command;

   for (; reader->stack; vprof_cpu_reader_step(reader)) {
      for (; !cursor->ended; vprof_cursor_step(cursor)) {
         if (cursor->record.type != VPROF_RECORD_COMMAND)
            continue;
         if (cursor->record.time_ns > reader->time_ns)
            break;
         vprof_run_add_commands(&cursor->decoder, &cursor->record, UINT64_MAX, reader->time_ns);
         walk->command = cursor->record;
      }
      if (command->time_ns &&
          reader->time_ns - command->time_ns <=
             command->command.duration_ns + (reader->thread.uses_gl ? 0 : DRIVER_LAG_NS))
         return;
   }
}

/* A request outside the stream has the position of the commands before it. */
static bool
is_due(const struct vprof_cpu_walk *walk, const struct vprof_record *record, uint64_t end_ns)
{
   const struct vprof_recorded_context *context = walk->context;
   const struct vprof_record *command = &walk->command;

   if (!context->guest.present)
      return command->time_ns <= record->time_ns;
   if (command->command.flags & VPROF_COMMAND_OUTSIDE && context->clock.known)
      return command->time_ns <=
             vprof_clock_to_host(&context->clock, (vprof_guest_time){end_ns}).ns;
   return command->position <= record->position;
}

static void
read_host(struct vprof_cpu_walk *walk, const struct vprof_record *record, uint64_t end_ns,
          uint64_t frame)
{
   struct vprof_cpu_reader *reader = &walk->readers[VPROF_CPU_HOST];
   const struct vprof_command_record *command = &walk->command.command;

   while (reader->stack && is_due(walk, record, end_ns)) {
      struct vprof_cpu_sample sample = current(walk, VPROF_CPU_HOST, frame);

      sample.on_frame_thread = sample.thread->uses_gl;
      if (!sample.on_frame_thread)
         sample.repeated = is_repeated(walk, end_ns);
      else if (record->type == VPROF_RECORD_CALL &&
               !(command->flags & (VPROF_COMMAND_OUTSIDE | VPROF_COMMAND_QUEUED)))
         sample.call = name_of_call(walk, &record->call);
      else
         sample.call = vprof_side_name(&walk->context->host, command->opcode).text;
      walk->visitor->sample(walk->visitor->data, &sample);
      vprof_cpu_reader_step(reader);
      find_command(walk);
   }
}

void
vprof_cpu_walk_read(struct vprof_cpu_walk *walk, const struct vprof_record *record, uint64_t frame)
{
   bool is_call = record->type == VPROF_RECORD_CALL;
   uint64_t end_ns = record->time_ns + (is_call ? record->call.duration_ns : 0);

   if (record->type == VPROF_RECORD_THREAD)
      walk->thread = record->thread.id;
   if (!is_call && record->type != VPROF_RECORD_FRAME && record->type != VPROF_RECORD_COMMAND)
      return;
   read_guest(walk, record, end_ns, frame);
   read_host(walk, record, end_ns, frame);
   if (is_call && record->call.cause && ends_copy(walk, &record->call))
      walk->split.copying_ns[record->call.cause] +=
         vprof_minus(record->call.duration_ns, record->call.wait_ns);
}

static bool
covers(const struct vprof_cpu_walk *walk, enum vprof_cpu_side side, uint64_t end_ns, uint64_t ns)
{
   const struct vprof_cpu_reader *reader = &walk->readers[side];

   return reader->since_ns && reader->since_ns + ns <= end_ns && reader->until_ns >= end_ns;
}

void
vprof_cpu_walk_end_frame(struct vprof_cpu_walk *walk, struct vprof_frame *frame)
{
   const struct vprof_recorded_context *context = walk->context;
   uint64_t host_end_ns =
      context->guest.present
         ? vprof_clock_to_host(&context->clock, (vprof_guest_time){frame->end_ns}).ns
         : frame->end_ns;

   frame->sampled[VPROF_CPU_GUEST] = covers(walk, VPROF_CPU_GUEST, frame->end_ns, frame->frame_ns);
   frame->sampled[VPROF_CPU_HOST] = covers(walk, VPROF_CPU_HOST, host_end_ns, frame->frame_ns);
   vprof_frontend_end_frame(&walk->split, frame);
}

void
vprof_cpu_walk_init(struct vprof_cpu_walk *walk, const struct vprof_recorded_context *context,
                    const struct vprof_visitor *visitor)
{
   walk->context = context;
   walk->visitor = visitor;
   walk->thread = context->thread;
   if (visitor->sample || visitor->frame)
      vprof_cpu_reader_init(&walk->readers[VPROF_CPU_GUEST], context, VPROF_CPU_GUEST);
   if (visitor->sample &&
       vprof_cpu_reader_init(&walk->readers[VPROF_CPU_HOST], context, VPROF_CPU_HOST))
      find_command(walk);
}

void
vprof_cpu_walk_finish(struct vprof_cpu_walk *walk)
{
   for (enum vprof_cpu_side side = 0; side < VPROF_CPU_SIDES; side++)
      vprof_cpu_reader_finish(&walk->readers[side]);
   if (walk->longer)
      g_ptr_array_unref(walk->longer);
}
