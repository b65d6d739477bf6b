/* SPDX-License-Identifier: MIT */

/* Meters a context that only the host recorded, where the host says that its frames end. */

#include "vprof_meter_parts.h"

static void
read_command(struct vprof_meter *meter, const struct vprof_record *record)
{
   const struct vprof_command_record *command = &record->command;
   struct vprof_frame *frame = &meter->frame;
   struct vprof_joined *joined = &meter->call.joined;

   meter->call.kind = vprof_meter_kind(meter, command->opcode);
   *joined = (struct vprof_joined){
      .cost = vprof_host_cost_of(command), .draws = command->draws, .links = command->links};
   vprof_joined_take_slow_path(joined, command);
   vprof_join_advance_gpu(&meter->join, record->position, joined);
   vprof_joined_add(&meter->workings.joined, joined);
   vprof_host_shares_add_command(&meter->shares, record, joined);

   frame->calls++;
   if (command->upload_ns) {
      frame->uploads++;
      frame->upload_bytes += command->bytes;
   } else if (command->readback_ns && !(command->flags & VPROF_COMMAND_PRESENT)) {
      frame->readbacks++;
      frame->readback_bytes += command->bytes;
   }

   meter->position = record->position;
   meter->last_command_end.ns = record->time_ns + command->duration_ns;
   meter->work_end.ns =
      vprof_max(meter->work_end.ns, vprof_max(meter->last_command_end.ns, joined->end.ns));
   if (meter->visitor.call)
      meter->visitor.call(meter->visitor.data, record, &meter->call);
}

/* If later work was under way by then, how late the fence was cannot be told. */
static void
read_retire(struct vprof_meter *meter, const struct vprof_record *record)
{
   struct vprof_between *between = &meter->workings.budget.between;

   vprof_host_shares_add_retire(&meter->shares, record);
   if (meter->work_end.ns && record->time_ns > meter->work_end.ns) {
      between->poll_ns += record->time_ns - meter->work_end.ns;
      between->fences++;
      meter->work_end.ns = 0;
   }
}

static void
end_frame(struct vprof_meter *meter)
{
   struct vprof_meter_workings *workings = &meter->workings;
   struct vprof_frame *frame = &meter->frame;
   bool settled = meter->gpu_handed_in || vprof_join_gpu_settled(&meter->join, meter->position);

   /* Samples that are handed in count for the frame that they come in, which may get none. */
   workings->joined.valid_samples += meter->gpu_handed_in;
   vprof_joined_to_frame(&workings->joined, meter->timing != VPROF_TIMING_OFF && settled, frame);
   /* They come too late to say when the work before a fence ended. */
   if (frame->gpu_ns != VPROF_NONE && !meter->gpu_handed_in) {
      frame->fence_poll_ns = workings->budget.between.poll_ns;
      frame->late_fences = workings->budget.between.fences;
   }

   frame->number = meter->number;
   frame->end_ns = meter->last_command_end.ns;
   frame->frame_ns = vprof_minus(frame->end_ns, meter->frame_start.ns);
   frame->draws = workings->joined.draws;
   frame->round_trips = frame->kernel_submit_ns = frame->kernel_wait_ns = VPROF_NONE;
   meter->frame_start = meter->last_command_end;
   if (!meter->gpu_handed_in)
      vprof_host_shares_end_frame(&meter->shares, frame);
   vprof_meter_end_frame(meter);
   meter->stubbing.age++;
}

void
vprof_meter_read_host(struct vprof_meter *meter, const struct vprof_record *record)
{
   switch (record->type) {
   case VPROF_RECORD_COMMAND:
      read_command(meter, record);
      break;
   case VPROF_RECORD_HOST_SUBMIT:
      vprof_meter_number(meter, record);
      if (!meter->frame_start.ns)
         meter->frame_start.ns = record->time_ns;
      meter->workings.joined.driver_thread_ns += record->host_submit.driver_thread_ns;
      meter->workings.joined.overhead_ns += record->host_submit.overhead_ns;
      vprof_host_shares_add_submit(&meter->shares, record);
      meter->frame.submits++;
      meter->frame.command_bytes += record->host_submit.dwords * sizeof(uint32_t);
      break;
   case VPROF_RECORD_BOUNDARY:
      end_frame(meter);
      break;
   case VPROF_RECORD_RETIRE:
      read_retire(meter, record);
      break;
   case VPROF_RECORD_STUBS:
      meter->stubbing = vprof_stubbing_of(&record->stubs);
      break;
   case VPROF_RECORD_DROPPED:
      meter->workings.joined.lost = true;
      break;
   default:
      if (meter->gpu_handed_in)
         vprof_joined_add_gpu(&meter->workings.joined, record);
   }
}
