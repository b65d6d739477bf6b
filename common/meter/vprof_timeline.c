/* SPDX-License-Identifier: MIT */

#include "vprof_timeline.h"

static uint64_t
gpu_busy_ns(struct vprof_timeline *timeline, uint64_t from_ns, uint64_t to_ns)
{
   const struct vprof_record *record = &timeline->gpu.record;
   uint64_t busy_ns = 0;

   for (; from_ns < to_ns && !timeline->gpu.ended; vprof_cursor_step(&timeline->gpu)) {
      if (record->type != VPROF_RECORD_SAMPLE)
         continue;

      uint64_t end_ns = record->time_ns + record->sample.duration_ns;
      busy_ns += vprof_minus(vprof_min(end_ns, to_ns), vprof_max(record->time_ns, from_ns));
      if (end_ns > to_ns)
         break;
      from_ns = vprof_max(from_ns, end_ns);
   }
   return busy_ns;
}

static uint64_t
share(uint64_t amount, uint64_t part, uint64_t whole)
{
   return part ? (uint64_t)((double)amount * (double)vprof_min(part, whole) / (double)whole) : 0;
}

/* CPU work comes before GPU work, but a thread that is blocked is doing none. */
static void
charge_command(struct vprof_timeline *timeline, const struct vprof_command_record *command,
               uint64_t from_ns, uint64_t to_ns, struct vprof_overlap *overlap)
{
   uint64_t left_ns = to_ns - from_ns;

   if (command->blocked_ns && !command->compile_ns) {
      uint64_t gpu_ns = vprof_min(share(left_ns, command->blocked_ns, command->duration_ns),
                                  gpu_busy_ns(timeline, from_ns, to_ns));
      overlap->gpu_ns += gpu_ns;
      left_ns = vprof_minus(left_ns, gpu_ns);
   }

   uint64_t compile_ns = share(left_ns, command->compile_ns, command->duration_ns);
   uint64_t upload_ns = share(left_ns, command->upload_ns, command->duration_ns);
   uint64_t readback_ns = share(left_ns, command->readback_ns, command->duration_ns);
   overlap->compile_ns += compile_ns;
   overlap->upload_ns += upload_ns;
   overlap->readback_ns += readback_ns;
   overlap->cpu_ns += vprof_minus(left_ns, compile_ns + upload_ns + readback_ns);
}

static void
collect_outside(struct vprof_timeline *timeline)
{
   const struct vprof_record *record = &timeline->host.record;

   if (record->type == VPROF_RECORD_COMMAND && record->command.flags & VPROF_COMMAND_OUTSIDE &&
       !timeline->outside_taken) {
      struct vprof_host_cost cost = vprof_host_cost_of(&record->command);
      vprof_host_cost_add(&timeline->outside, &cost);
      timeline->outside_taken = true;
   }
}

static void
step_host(struct vprof_timeline *timeline)
{
   collect_outside(timeline);
   timeline->outside_taken = false;
   vprof_cursor_step(&timeline->host);
}

struct vprof_overlap
vprof_timeline_overlap(struct vprof_timeline *timeline, vprof_guest_time from, uint64_t duration_ns)
{
   const struct vprof_record *record = &timeline->host.record;
   uint64_t at_ns = vprof_clock_to_host(timeline->clock, from).ns;
   uint64_t to_ns = at_ns + duration_ns;
   struct vprof_overlap overlap = {0};

   if (!timeline->clock->known)
      return overlap;
   for (; !timeline->host.ended; step_host(timeline)) {
      if (record->type != VPROF_RECORD_COMMAND)
         continue;

      uint64_t end_ns = record->time_ns + record->command.duration_ns;
      uint64_t first_ns = vprof_max(record->time_ns, at_ns), last_ns = vprof_min(end_ns, to_ns);
      if (first_ns < last_ns) {
         overlap.gpu_ns += gpu_busy_ns(timeline, at_ns, first_ns);
         charge_command(timeline, &record->command, first_ns, last_ns, &overlap);
         at_ns = last_ns;
      }
      if (end_ns > to_ns)
         break;
   }
   overlap.gpu_ns += gpu_busy_ns(timeline, at_ns, to_ns);
   return overlap;
}

void
vprof_timeline_take_outside(struct vprof_timeline *timeline, vprof_guest_time until,
                            struct vprof_host_cost *cost)
{
   const struct vprof_record *record = &timeline->host.record;
   uint64_t until_ns = vprof_clock_to_host(timeline->clock, until).ns;

   for (; timeline->clock->known && !timeline->host.ended; step_host(timeline)) {
      if (record->type == VPROF_RECORD_COMMAND &&
          record->time_ns + record->command.duration_ns > until_ns) {
         if (record->time_ns + record->command.duration_ns / 2 <= until_ns)
            collect_outside(timeline);
         break;
      }
   }
   vprof_host_cost_add(cost, &timeline->outside);
   timeline->outside = (struct vprof_host_cost){0};
}

void
vprof_timeline_pass_gpu(struct vprof_timeline *timeline, vprof_guest_time until)
{
   if (timeline->clock->known)
      gpu_busy_ns(timeline, 0, vprof_clock_to_host(timeline->clock, until).ns);
}
