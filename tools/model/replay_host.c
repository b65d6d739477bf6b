/* SPDX-License-Identifier: MIT */

/* Replays a context that only the host recorded. */

#include "replay_parts.h"

struct replay {
   const struct vprof_context *context;
   const struct vprof_visitor *visitor;
   struct vprof_join join; /* for the GPU's lane only */
   struct vprof_passes passes;
   uint64_t sequence;

   struct vprof_frame frame;
   struct vprof_joined frame_joined;
   vprof_host_time frame_start, last_end;
   uint64_t position;
};

/* A tag says which frame its submit is in. Otherwise a frame is taken to end
 * when the window has been read back, which is how vtest presents it.
 */
bool
vprof_host_frames_step(struct vprof_host_frames *frames, const struct vprof_record *record)
{
   uint64_t before = frames->number;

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

   vprof_figures_set_host(&frame->figures, &replay->frame_joined,
                          replay->context->timing != VPROF_TIMING_OFF &&
                             vprof_join_gpu_settled(&replay->join, replay->position));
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
count_transfer(struct vprof_traffic *traffic, const struct vprof_command_record *command)
{
   if (command->upload_ns) {
      traffic->uploads++;
      traffic->upload_bytes += command->bytes;
   } else if (command->readback_ns && !(command->flags & VPROF_COMMAND_PRESENT)) {
      traffic->readbacks++;
      traffic->readback_bytes += command->bytes;
   }
}

static void
read_command(struct replay *replay, const struct vprof_record *record)
{
   const struct vprof_command_record *command = &record->command;
   struct vprof_name name = vprof_side_name(&replay->context->host, command->opcode);
   struct vprof_joined joined = {
      .cost = vprof_host_cost_of(command), .draws = command->draws, .links = command->links};
   struct vprof_call call = {
      .context = replay->context,
      .frame = replay->frame.number,
      .sequence = replay->sequence++,
      .gl_call = VPROF_NONE,
      .name = name.text,
      .function = name.text,
      .kind = name.kind,
      .program.name = VPROF_NONE,
      .target = "a framebuffer",
      .draws = command->draws,
      .bytes = command->bytes ? command->bytes : VPROF_NONE,
      .guest_ns = VPROF_NONE,
      .wait_ns = VPROF_NONE,
   };

   replay->position = record->position;
   vprof_join_advance_gpu(&replay->join, record->position, &joined);
   vprof_joined_add(&replay->frame_joined, &joined);
   vprof_call_set_host(&call, &joined);
   vprof_passes_assign(&replay->passes, &call);
   replay->frame.calls++;
   count_transfer(&replay->frame.traffic, command);
   replay->last_end.ns = record->time_ns + command->duration_ns;

   /* In pass mode a sample marks where the host ended a pass. */
   if (replay->context->timing == VPROF_TIMING_PASS &&
       joined.valid_samples + joined.invalid_samples)
      replay->passes.open = false;
   if (replay->visitor->call)
      replay->visitor->call(replay->visitor->data, &call);
}

void
vprof_replay_host(const struct vprof_context *context, const struct vprof_visitor *visitor)
{
   g_autofree struct replay *replay = g_new0(struct replay, 1);
   struct vprof_host_frames frames = {0};
   struct vprof_cursor cursor;
   const struct vprof_record *record = &cursor.record;

   replay->context = replay->frame.context = context;
   replay->visitor = visitor;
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
      }
   }
   if (frames.presented)
      end_frame(replay);

   vprof_cursor_finish(&cursor);
   vprof_join_finish(&replay->join);
}
