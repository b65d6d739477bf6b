/* SPDX-License-Identifier: MIT */

/* Replays a context that only the host recorded. */

#include "names.h"
#include "walk_parts.h"

struct replay {
   const struct vprof_recorded_context *context;
   const struct vprof_visitor *visitor;
   struct vprof_join join; /* for the GPU's lane only */
   struct vprof_names names;
   struct vprof_passes passes;
   const char *target;
   struct vprof_stubbing stubbing;
   uint64_t sequence;

   struct vprof_frame frame;
   struct vprof_joined frame_joined;
   vprof_host_time frame_start, last_end;
   vprof_host_time work_end; /* on the GPU too */
   uint64_t position;
};

/* Before format 1.3 the host did not say. There a tag gives its submit's frame; and otherwise one
 * ends when the window has been read back, which is how vtest presents it.
 */
bool
vprof_host_frames_step(struct vprof_host_frames *frames, const struct vprof_record *record)
{
   uint64_t before = frames->number;

   if (frames->told) {
      if (record->type == VPROF_RECORD_HOST_SUBMIT)
         frames->number = record->host_submit.frame;
      return record->type == VPROF_RECORD_BOUNDARY;
   }

   if (record->type == VPROF_RECORD_HOST_SUBMIT && record->host_submit.tagged) {
      bool first = !frames->tagged;
      frames->tagged = true;
      frames->number = record->host_submit.frame;
      return !first && frames->number != before;
   }

   frames->number += frames->presented;
   frames->presented = !frames->tagged && record->type == VPROF_RECORD_COMMAND &&
                       record->command.flags & VPROF_COMMAND_PRESENT;
   return frames->number != before;
}

static void
end_frame(struct replay *replay)
{
   struct vprof_frame *frame = &replay->frame;

   vprof_frame_metrics_set_host(&frame->figures, &replay->frame_joined,
                                replay->context->timing != VPROF_TIMING_OFF &&
                                   vprof_join_gpu_settled(&replay->join, replay->position));
   frame->has_between = frame->gpu_ns != VPROF_NONE;
   frame->stubbing = replay->stubbing;
   frame->end_ns = replay->last_end.ns;
   frame->draws = replay->frame_joined.draws;
   frame->budget.frame_ns = vprof_minus(replay->last_end.ns, replay->frame_start.ns);
   frame->guest_ns = frame->lag_ns = frame->traffic.round_trips = VPROF_NONE;
   if (replay->visitor->frame)
      replay->visitor->frame(replay->visitor->data, frame);

   *frame = (struct vprof_frame){.context = replay->context};
   replay->frame_joined = (struct vprof_joined){0};
   replay->frame_start = replay->last_end;
   replay->passes.open = false;
}

static void
read_command(struct replay *replay, const struct vprof_record *record)
{
   const struct vprof_command_record *command = &record->command;
   const char *target = replay->names.target ? replay->names.target : "a framebuffer";
   struct vprof_name name = vprof_side_name(&replay->context->host, command->opcode);
   bool has_program = name.kind == VPROF_KIND_DRAW || name.kind == VPROF_KIND_DISPATCH;
   struct vprof_joined joined = {
      .cost = vprof_host_cost_of(command), .draws = command->draws, .links = command->links};
   struct vprof_call call = {
      .context = replay->context,
      .frame = replay->frame.number,
      .sequence = replay->sequence++,
      .position = record->position,
      .gl_call = VPROF_NONE,
      .name = name.text,
      .function = name.text,
      .kind = name.kind,
      .program = has_program ? replay->names.program : (struct vprof_program){.name = VPROF_NONE},
      .target = target,
      .draws = command->draws,
      .bytes = command->bytes ? command->bytes : VPROF_NONE,
      .guest_ns = VPROF_NONE,
      .wait_ns = VPROF_NONE,
   };

   replay->position = record->position;
   vprof_join_advance_gpu(&replay->join, record->position, &joined);
   vprof_joined_add(&replay->frame_joined, &joined);
   vprof_call_set_host(&call, &joined);
   replay->passes.open &= target == replay->target;
   replay->target = target;
   vprof_passes_assign(&replay->passes, &call);
   replay->frame.calls++;
   vprof_traffic_add_command(&replay->frame.traffic, command);
   replay->last_end.ns = record->time_ns + command->duration_ns;
   replay->work_end.ns = MAX(replay->work_end.ns, MAX(replay->last_end.ns, joined.end.ns));

   /* In pass mode a sample marks where the host ended a pass. */
   if (replay->context->timing == VPROF_TIMING_PASS &&
       joined.valid_samples + joined.invalid_samples)
      replay->passes.open = false;
   if (replay->visitor->call)
      replay->visitor->call(replay->visitor->data, &call);
}

/* If later work was under way by then, how late the fence was cannot be told. */
static void
read_retire(struct replay *replay, const struct vprof_record *record)
{
   struct vprof_between *between = &replay->frame.budget.between;

   if (replay->work_end.ns && record->time_ns > replay->work_end.ns) {
      between->poll_ns += record->time_ns - replay->work_end.ns;
      between->fences++;
      replay->work_end.ns = 0;
   }
}

void
vprof_walk_host(const struct vprof_recorded_context *context, const struct vprof_visitor *visitor)
{
   g_autofree struct replay *replay = g_new0(struct replay, 1);
   struct vprof_host_frames frames = vprof_host_frames_for(context);
   struct vprof_cursor cursor;
   const struct vprof_record *record = &cursor.record;

   replay->context = replay->frame.context = context;
   replay->visitor = visitor;
   vprof_names_reset(&replay->names);
   vprof_join_init(&replay->join, context->lanes);

   for (vprof_cursor_init(&cursor, context->lanes, VPROF_LANE_HOST); !cursor.ended;
        vprof_cursor_step(&cursor)) {
      if (vprof_host_frames_step(&frames, record))
         end_frame(replay);
      replay->frame.number = frames.number;

      if (record->type == VPROF_RECORD_COMMAND) {
         read_command(replay, record);
      } else if (record->type == VPROF_RECORD_HOST_SUBMIT) {
         if (!replay->frame_start.ns)
            replay->frame_start.ns = record->time_ns;
         replay->frame.traffic.submits++;
         replay->frame.traffic.command_bytes += record->host_submit.dwords * sizeof(uint32_t);
      } else if (record->type == VPROF_RECORD_DROPPED) {
         replay->frame_joined.lost = true;
      } else if (record->type == VPROF_RECORD_RETIRE) {
         read_retire(replay, record);
      } else if (record->type == VPROF_RECORD_STUBS) {
         replay->stubbing.stubs = (uint32_t)record->stubs.stubs;
      } else {
         vprof_names_read(&replay->names, record);
      }
   }
   if (frames.presented)
      end_frame(replay);

   vprof_cursor_finish(&cursor);
   vprof_join_finish(&replay->join);
}
