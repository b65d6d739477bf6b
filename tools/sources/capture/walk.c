/* SPDX-License-Identifier: MIT */

#include "walk.h"

#include "commands.h"
#include "common/meter/vprof_meter.h"
#include "cursor.h"
#include "index.h"
#include "model/anonymous.h"
#include "model/cpu_walk.h"
#include "model/follow.h"
#include "names.h"
#include "submits.h"
#include "util/intern.h"

struct walk {
   const struct vprof_recorded_context *context;
   const struct vprof_visitor *visitor;
   bool sees_others;
   struct vprof_meter meter;
   struct vprof_join submits;
   struct vprof_cursor commands;
   struct vprof_recent_chunks recent;
   struct vprof_names names;
   struct vprof_pass_counter passes;
   const char *target; /* of the host's last command */
   struct vprof_call call;
   const char *thread; /* that the frame in progress waited for */
   struct vprof_wait_follower follower;
   struct vprof_cpu_walk cpu;
};

static enum vprof_slow_path
known_path(uint64_t number)
{
   return number < VPROF_SLOW_PATH_COUNT ? (enum vprof_slow_path)number : VPROF_SLOW_NONE;
}

static void
give_call(struct walk *walk, const struct vprof_record *record, const struct vprof_joined *joined)
{
   struct vprof_call *call = &walk->call;
   bool sampled = joined->valid_samples && !joined->invalid_samples;

   call->frame = walk->meter.number;
   call->position = record->position;
   call->host = joined->cost;
   call->host_ns = joined->lost ? VPROF_NONE : vprof_host_cost_cpu_ns(&joined->cost);
   call->pass_gpu_ns = sampled ? joined->gpu_ns : VPROF_NONE;
   call->gpu_ns = vprof_context_times_draws(walk->context) ? call->pass_gpu_ns : VPROF_NONE;
   call->gpu_start = joined->gpu_start;
   call->sample_lost = joined->invalid_samples;
   call->host_slow_path = joined->slow_path;
   call->host_reason = joined->reason;
   call->counts = vprof_joined_counts(joined);
   if (call->empty && walk->context->has_counters)
      call->counts = (struct vprof_counts){0};
   vprof_pass_counter_assign(&walk->passes, call);
   walk->visitor->call(walk->visitor->data, call);
   call->sequence++;
}

static void
give_guest_call(void *data, const struct vprof_record *record,
                const struct vprof_metered_call *metered)
{
   struct walk *walk = data;
   const struct vprof_joined *joined = &metered->joined;
   struct vprof_call *call = &walk->call;

   call->function = vprof_side_name(&walk->context->guest, record->call.function).text;
   call->kind = metered->kind;
   call->cause = (enum vprof_cause)MIN(record->call.cause, VPROF_CAUSE_COUNT);
   call->draws = call->kind == VPROF_KIND_DRAW ? 1 + record->call.extra_draws : 0;
   call->bytes = record->call.bytes ? record->call.bytes : VPROF_NONE;
   call->empty = record->call.flags & VPROF_CALL_NO_COMMANDS;
   call->amplified = record->call.flags & VPROF_CALL_AMPLIFIED;
   call->partly_stubbed = record->call.flags & VPROF_CALL_PARTLY_STUBBED;
   call->large = record->call.flags & VPROF_CALL_LARGE;
   call->blended = record->call.flags & VPROF_CALL_BLENDED;
   call->reads_target = record->call.flags & VPROF_CALL_READS_TARGET;
   call->slow_path = known_path(record->call.slow_path);
   call->start.ns = record->time_ns;
   call->wait_ns = record->call.wait_ns;
   call->guest_ns = vprof_minus(record->call.duration_ns, record->call.wait_ns);
   call->blocked_ns = MIN(record->call.blocked_ns, call->guest_ns);
   call->guest_ns -= call->blocked_ns;
   call->submits = metered->submits;
   call->during_wait = metered->during_wait;
   call->stubbing = &walk->meter.stubbing;

   /* An empty draw sends nothing, so there is nothing to find but its place. */
   bool found = call->empty ? !joined->lost : joined->draws > 0;
   call->draws_joined = found ? call->draws : 0;
   vprof_names_apply(&walk->names, &record->call, call);
   give_call(walk, record, joined);
}

static void
give_host_command(void *data, const struct vprof_record *record,
                  const struct vprof_metered_call *metered)
{
   struct walk *walk = data;
   const struct vprof_joined *joined = &metered->joined;
   struct vprof_call *call = &walk->call;
   bool has_program = metered->kind == VPROF_KIND_DRAW || metered->kind == VPROF_KIND_DISPATCH;

   call->name = call->function = vprof_side_name(&walk->context->host, record->command.opcode).text;
   call->kind = metered->kind;
   call->program = has_program ? walk->names.program : (struct vprof_program){.name = VPROF_NONE};
   call->target = walk->names.target ? walk->names.target : "a framebuffer";
   call->draws = record->command.draws;
   call->large = record->command.flags & VPROF_COMMAND_LARGE;
   call->cause = record->command.upload_ns ? VPROF_CAUSE_UPLOAD : VPROF_CAUSE_NONE;
   call->bytes = record->command.bytes ? record->command.bytes : VPROF_NONE;
   call->gl_call = call->guest_ns = call->wait_ns = VPROF_NONE;
   call->stubbing = &walk->meter.stubbing;

   walk->passes.open &= call->target == walk->target;
   walk->target = call->target;
   give_call(walk, record, joined);

   /* In pass mode a sample marks where the host ended a pass. */
   if (walk->context->timing == VPROF_TIMING_PASS &&
       joined->valid_samples + joined->invalid_samples)
      walk->passes.open = false;
}

/* Only the whole of a capture shows whether a sum of nothing is a 0 or was never measured. */
static void
give_frame(void *data, struct vprof_frame *frame)
{
   struct walk *walk = data;
   const struct vprof_recorded_context *context = walk->context;

   frame->context = context;
   if (context->level < VPROF_LEVEL_CALLS)
      frame->calls = VPROF_NONE;
   if (!context->has_device)
      frame->kernel_submit_ns = frame->kernel_wait_ns = VPROF_NONE;
   if (!context->has_retires)
      frame->fence_poll_ns = VPROF_NONE;
   if (!walk->sees_others)
      frame->others_ns = VPROF_NONE;

   walk->passes.open = false;
   if (!walk->visitor->frame)
      return;

   frame->thread = g_steal_pointer(&walk->thread);
   vprof_cpu_walk_end_frame(&walk->cpu, frame);
   vprof_budget_explain_sleep(&frame->metrics, &frame->sleep);
   vprof_follow_waits(&walk->follower, frame);
   walk->visitor->frame(walk->visitor->data, frame);
}

static void
give_news(struct walk *walk, const struct vprof_record *record)
{
   const struct vprof_visitor *visitor = walk->visitor;
   struct vprof_slow_path_news path = {0};
   struct vprof_resource_news resource = {0};

   if (record->type == VPROF_RECORD_SLOW_SITE) {
      path = vprof_names_of_site(&walk->names, &record->slow_site);
      path.path = known_path(record->slow_site.path);
   } else if (record->type == VPROF_RECORD_SLOW_PATH) {
      path.sums = record->slow_path;
      path.path = known_path(record->slow_path.path);
   } else if (record->type == VPROF_RECORD_RESOURCE) {
      resource = vprof_names_of_resource(&walk->names, &record->resource);
   } else if (record->type == VPROF_RECORD_FREED) {
      resource.freed = true;
      resource.record.id = record->freed.id;
      resource.record.live_bytes = record->freed.live_bytes;
   }
   path.frame = resource.frame = walk->meter.number;
   resource.context = walk->context;
   if (path.path && visitor->slow_path)
      visitor->slow_path(visitor->data, &path);
   if (resource.record.id && visitor->resource)
      visitor->resource(visitor->data, &resource);
}

static void
read_guest(struct walk *walk, const struct vprof_record *record)
{
   enum vprof_record_type type = record->type;

   if (walk->visitor->part &&
       (type == VPROF_RECORD_WAIT || type == VPROF_RECORD_SUBMIT || type == VPROF_RECORD_DROPPED))
      walk->visitor->part(walk->visitor->data, record);
   if (type == VPROF_RECORD_SLEEP && record->text_length)
      walk->thread = vprof_anonymous_thread(vprof_intern(record->text, record->text_length));
   vprof_meter_read_guest(&walk->meter, record);
   if (type == VPROF_RECORD_CALL || !walk->visitor->call)
      return;

   vprof_pass_counter_read(&walk->passes, type);
   if (type == VPROF_RECORD_RESUME)
      walk->call.sequence = MAX(walk->call.sequence, record->resume.calls);
   else if (type == VPROF_RECORD_DROPPED)
      vprof_names_reset(&walk->names);
   else if (type >= VPROF_RECORD_SLOW_PATH && type <= VPROF_RECORD_FREED)
      give_news(walk, record);
   else
      vprof_names_read(&walk->names, record);
}

/* Submits alone need only their frames' numbers from the meter. */
static void
read_record(struct walk *walk, const struct vprof_record *record, bool metered)
{
   const struct vprof_visitor *visitor = walk->visitor;
   struct vprof_submit submit;

   vprof_cpu_walk_read(&walk->cpu, record, walk->meter.number);
   if (visitor->command)
      vprof_commands_read(walk->context, visitor, &walk->commands, record, walk->meter.number);
   if (!metered) {
      vprof_meter_number(&walk->meter, record);
   } else if (walk->context->guest.present) {
      read_guest(walk, record);
   } else {
      vprof_meter_read_host(&walk->meter, record);
      vprof_names_read(&walk->names, record);
   }

   if (visitor->submit && vprof_submit_read(walk->context, &walk->submits, record, &submit)) {
      submit.frame = walk->meter.number;
      visitor->submit(visitor->data, &submit);
   }
}

static void
restore(struct walk *walk, const struct vprof_record *record)
{
   const struct vprof_chunk_record *sum = &record->chunk;

   if (record->type == VPROF_RECORD_CHUNK) {
      walk->call.sequence = sum->calls;
      walk->passes = (struct vprof_pass_counter){sum->passes, (enum vprof_kind)sum->pass_kind,
                                                 sum->pass_kind != VPROF_KIND_STATE};
   } else if (record->type == VPROF_RECORD_DROPPED) {
      vprof_names_reset(&walk->names);
   }
   vprof_cpu_walk_read(&walk->cpu, record, walk->meter.number);
   if (record->type == VPROF_RECORD_FRAME)
      vprof_frontend_end_frame(&walk->cpu.split, &(struct vprof_frame){0});
   vprof_names_read(&walk->names, record);
   vprof_meter_pass_over(&walk->meter, record);
}

/* Takes from the index what the guest's first chunks leave behind. */
static void
skip_chunks(struct walk *walk, unsigned count)
{
   struct vprof_cursor cursor;
   bool of_guest = false;

   for (vprof_context_read(walk->context, VPROF_LANE_INDEX, &cursor); !cursor.ended;
        vprof_cursor_step(&cursor)) {
      if (cursor.record.type == VPROF_RECORD_CHUNK) {
         of_guest = cursor.record.chunk.lane == VPROF_LANE_GUEST;
         if (of_guest && !count--)
            break;
      }
      if (of_guest)
         restore(walk, &cursor.record);
   }
   vprof_cursor_finish(&cursor);
}

void
vprof_capture_walk(const struct vprof_recorded_context *context,
                   const struct vprof_visitor *visitor)
{
   g_autofree struct walk *walk = g_new0(struct walk, 1);
   struct vprof_meter *meter = &walk->meter;
   struct vprof_cursor cursor;
   bool guest = context->guest.present;
   const struct vprof_lane_index *lanes = ((const struct vprof_lanes *)context->data)->of;
   const struct vprof_lane_index *led = &lanes[guest ? VPROF_LANE_GUEST : VPROF_LANE_HOST];
   struct vprof_frame_range frames = visitor->frames ? *visitor->frames : VPROF_ALL_FRAMES;
   unsigned first_chunk = vprof_index_find_frame(led, frames.first);
   uint64_t position =
      first_chunk ? g_array_index(led->ends, struct vprof_chunk_end, first_chunk - 1).position : 0;
   bool metered = visitor->call || visitor->frame || visitor->part;
   const struct {
      struct vprof_cursor *cursor;
      enum vprof_lane lane;
      bool needed;
   } pulled[] = {
      {&meter->join.host, VPROF_LANE_HOST, metered && guest},
      {&meter->join.gpu, VPROF_LANE_GPU, metered},
      {&meter->timeline.host, context->timed_by_guest ? VPROF_LANE_GPU : VPROF_LANE_HOST,
       metered && guest},
      {&meter->timeline.gpu, VPROF_LANE_GPU, metered && guest},
      {&walk->submits.host, VPROF_LANE_HOST, visitor->submit},
      {&walk->submits.gpu, VPROF_LANE_GPU, visitor->submit},
      {&walk->commands, VPROF_LANE_HOST, visitor->command && guest},
      {&walk->cpu.commands, VPROF_LANE_HOST, visitor->sample},
   };

   walk->context = walk->call.context = context;
   walk->visitor = visitor;
   walk->sees_others = vprof_context_sees_others(context);
   vprof_names_reset(&walk->names);

   vprof_meter_init(meter, context->timing, &context->clock,
                    (struct vprof_meter_visitor){NULL, give_frame, walk});
   if (context->timed_by_guest && context->times_gpu)
      vprof_meter_time_by_guest(meter);
   if (visitor->call)
      meter->visitor.call = guest ? give_guest_call : give_host_command;
   meter->restarts = context->restarts;
   for (unsigned i = 0; i < VPROF_MAX_NAMES; i++)
      meter->kinds[i] = vprof_side_name(guest ? &context->guest : &context->host, i).kind;

   for (unsigned i = 0; i < G_N_ELEMENTS(pulled); i++) {
      const struct vprof_lane_index *lane = &lanes[pulled[i].lane];

      if (pulled[i].needed)
         vprof_lane_read_from(lane, vprof_index_find_position(lane, position), &walk->recent,
                              pulled[i].cursor);
   }
   vprof_cpu_walk_init(&walk->cpu, context, visitor);
   vprof_lane_read_from(led, first_chunk, NULL, &cursor);
   if (first_chunk) {
      skip_chunks(walk, first_chunk);
      vprof_meter_skip_to(meter, &cursor.record);
   }
   for (; !cursor.ended && (!guest || meter->number <= frames.last); vprof_cursor_step(&cursor))
      read_record(walk, &cursor.record, metered);
   vprof_cursor_finish(&cursor);
   vprof_cpu_walk_finish(&walk->cpu);
   vprof_wait_follower_finish(&walk->follower);
   for (unsigned i = 0; i < G_N_ELEMENTS(pulled); i++)
      vprof_cursor_finish(pulled[i].cursor);
   vprof_recent_chunks_finish(&walk->recent);
}
