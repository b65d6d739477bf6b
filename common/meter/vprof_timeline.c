/* SPDX-License-Identifier: MIT */

#include "vprof_timeline.h"

/* A shorter wait in which nothing happens on the host is a question, answered at once. */
#define MIN_BLIND_WAIT_NS (200 * VPROF_US)

/* One wait, as it is gone through. */
struct walk {
   uint64_t at_ns, to_ns;
   bool eventful;
   struct vprof_overlap overlap;
};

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

static bool
is_event(const struct vprof_record *record)
{
   return record->type == VPROF_RECORD_COMMAND || record->type == VPROF_RECORD_HOST_SUBMIT ||
          record->type == VPROF_RECORD_RETIRE;
}

static uint64_t
end_of(const struct vprof_record *event)
{
   return event->time_ns + (event->type == VPROF_RECORD_COMMAND ? event->command.duration_ns : 0);
}

/* Goes through a stretch without commands, which the host's next event ends if there is one.
 * Returns the part in which neither the GPU nor another context was at work.
 */
static uint64_t
pass_gap(struct vprof_timeline *timeline, struct walk *walk, const struct vprof_record *next)
{
   uint64_t from_ns = walk->at_ns,
            to_ns = vprof_min(next ? next->time_ns : UINT64_MAX, walk->to_ns);
   uint64_t gpu_ns = gpu_busy_ns(timeline, from_ns, to_ns);
   uint64_t idle_ns = vprof_minus(vprof_minus(to_ns, from_ns), gpu_ns), others_ns = 0;

   if (next && next->type != VPROF_RECORD_COMMAND) {
      uint64_t held_ns =
         next->type == VPROF_RECORD_RETIRE ? next->retire.held_ns : next->host_submit.held_ns;
      others_ns = vprof_min(idle_ns, vprof_minus(held_ns, next->time_ns - to_ns));
   }
   walk->overlap.gpu_ns += gpu_ns;
   walk->overlap.between.others_ns += others_ns;
   walk->eventful |= gpu_ns;
   walk->at_ns = vprof_max(from_ns, to_ns);
   return idle_ns - others_ns;
}

/* Returns false if the event lasts beyond the wait. */
static bool
pass_event(struct vprof_timeline *timeline, struct walk *walk, const struct vprof_record *event)
{
   struct vprof_between *between = &walk->overlap.between;
   uint64_t last_ns = vprof_min(end_of(event), walk->to_ns);

   if (end_of(event) <= walk->at_ns)
      return true;

   uint64_t idle_ns = pass_gap(timeline, walk, event);
   if (event->type == VPROF_RECORD_RETIRE) {
      between->fence_ns += idle_ns;
      between->poll_ns += idle_ns;
   } else if (event->type == VPROF_RECORD_HOST_SUBMIT ||
              event->command.flags & VPROF_COMMAND_OUTSIDE) {
      between->queue_ns += idle_ns;
   }

   if (walk->at_ns < last_ns)
      charge_command(timeline, &event->command, walk->at_ns, last_ns, &walk->overlap);
   walk->at_ns = last_ns;
   walk->eventful = true;
   return end_of(event) <= walk->to_ns;
}

struct vprof_overlap
vprof_timeline_overlap(struct vprof_timeline *timeline, vprof_guest_time from,
                       const struct vprof_wait_record *wait)
{
   const struct vprof_record *record = &timeline->host.record;
   struct walk walk = {.at_ns = vprof_clock_to_host(timeline->clock, from).ns};
   struct vprof_between *between = &walk.overlap.between;

   if (!timeline->clock->known)
      return walk.overlap;

   walk.to_ns = walk.at_ns + wait->duration_ns;
   for (; !timeline->host.ended; step_host(timeline)) {
      if (is_event(record) &&
          (record->time_ns > walk.to_ns || !pass_event(timeline, &walk, record)))
         break;
   }

   /* What is left is the answer's way back; or for a wait that has none, the way there. */
   uint64_t idle_ns = pass_gap(timeline, &walk, timeline->host.ended ? NULL : record);
   if (!wait->round_trip)
      between->queue_ns += idle_ns;
   else if (walk.eventful || idle_ns >= MIN_BLIND_WAIT_NS)
      between->fence_ns += idle_ns;
   between->fences = between->fence_ns > 0;
   return walk.overlap;
}

void
vprof_timeline_take_outside(struct vprof_timeline *timeline, vprof_guest_time until,
                            struct vprof_host_cost *cost)
{
   const struct vprof_record *record = &timeline->host.record;
   uint64_t until_ns = vprof_clock_to_host(timeline->clock, until).ns;

   for (; timeline->clock->known && !timeline->host.ended; step_host(timeline)) {
      if (is_event(record) && end_of(record) > until_ns) {
         if (record->time_ns + (end_of(record) - record->time_ns) / 2 <= until_ns)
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
