/* SPDX-License-Identifier: MIT */

#include "vprof_meter_parts.h"

void
vprof_meter_init(struct vprof_meter *meter, enum vprof_timing timing,
                 const struct vprof_clock_fit *clock, struct vprof_meter_visitor visitor)
{
   meter->timing = timing;
   meter->timeline.clock = clock;
   meter->visitor = visitor;
   meter->join.host.ended = meter->join.gpu.ended = true;
   meter->timeline.host.ended = meter->timeline.gpu.ended = true;
   vprof_meter_begin_frame(meter);
}

void
vprof_meter_time_by_guest(struct vprof_meter *meter)
{
   static const struct vprof_clock_fit same_clock = {.known = true};

   meter->timed_by_guest = true;
   meter->timeline.clock = &same_clock;
}

void
vprof_meter_begin_frame(struct vprof_meter *meter)
{
   struct vprof_frame *frame = &meter->frame;

   meter->workings = (struct vprof_meter_workings){0};
   *frame = (struct vprof_frame){0};
   vprof_metrics_reset(&frame->metrics);
   frame->calls = frame->submits = frame->command_bytes = frame->round_trips = 0;
   frame->uploads = frame->upload_bytes = frame->readbacks = frame->readback_bytes = 0;
   frame->kernel_submit_ns = frame->kernel_wait_ns = 0;
}

void
vprof_meter_end_frame(struct vprof_meter *meter)
{
   meter->frame.stubbing = meter->stubbing;
   meter->visitor.frame(meter->visitor.data, &meter->frame);
   vprof_meter_begin_frame(meter);
}

void
vprof_meter_number(struct vprof_meter *meter, const struct vprof_record *record)
{
   if (record->type == VPROF_RECORD_HOST_SUBMIT)
      meter->number = record->host_submit.frame;
   else if (record->type == VPROF_RECORD_RESTART)
      meter->restarts -= meter->restarts > 0;
   else if (record->type == VPROF_RECORD_FRAME && !meter->restarts)
      meter->number = record->frame.number + 1;
   else if (record->type == VPROF_RECORD_RESUME && !meter->restarts)
      meter->number = record->resume.frame;
}

void
vprof_meter_pass_over(struct vprof_meter *meter, const struct vprof_record *record)
{
   if (record->type == VPROF_RECORD_STUBS)
      meter->stubbing = vprof_stubbing_of(&record->stubs);
   meter->stubbing.age += record->type == VPROF_RECORD_FRAME && !meter->restarts;
   vprof_meter_number(meter, record);
}
