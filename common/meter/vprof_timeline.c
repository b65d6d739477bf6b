/* SPDX-License-Identifier: MIT */

#include "vprof_timeline.h"

/* A shorter wait in which nothing happens on the host is a question, answered at once. */
#define MIN_BLIND_WAIT_NS (200 * VPROF_US)
/* Work that ends sooner after a wait begins may have done so by chance. */
#define MIN_HELD_NS (100 * VPROF_US)
/* A driver that spins returns this soon after the GPU is done. */
#define SPIN_SLACK_NS (150 * VPROF_US)
/* A GPU that rests for less between two samples had the second in hand. */
#define MAX_GPU_REST_NS (50 * VPROF_US)

/* One wait, as it is gone through. */
struct wait {
   uint64_t from_ns;
   uint64_t idle_ns; /* since the host's last event */
   bool eventful;
   struct vprof_overlap overlap;
};

static bool
is_outside(const struct vprof_record *event)
{
   return event->type == VPROF_RECORD_COMMAND && event->command.flags & VPROF_COMMAND_OUTSIDE;
}

static uint64_t
end_of(const struct vprof_record *event)
{
   return event->time_ns + (event->type == VPROF_RECORD_COMMAND ? event->command.duration_ns : 0);
}

/* These return NULL at the end of the lane. */
static const struct vprof_record *
next_event(struct vprof_timeline *timeline)
{
   const struct vprof_record *record = &timeline->host.record;

   for (; !timeline->host.ended; vprof_cursor_step(&timeline->host)) {
      if (record->type == VPROF_RECORD_COMMAND || record->type == VPROF_RECORD_HOST_SUBMIT ||
          record->type == VPROF_RECORD_RETIRE)
         return record;
   }
   return NULL;
}

static const struct vprof_record *
next_sample(struct vprof_timeline *timeline, bool *passed_submit)
{
   const struct vprof_record *record = &timeline->gpu.record;

   for (; !timeline->gpu.ended; vprof_cursor_step(&timeline->gpu)) {
      if (record->type == VPROF_RECORD_SAMPLE && record->sample.duration_ns)
         return record;
      *passed_submit |= record->type == VPROF_RECORD_SETTLED;
   }
   return NULL;
}

static void
extend(struct vprof_timeline *timeline, struct wait *wait, enum vprof_path_part part, uint64_t ns)
{
   timeline->host_path.ns[part] += ns;
   timeline->guest_path.ns[wait ? part : VPROF_PATH_GUEST] += ns;
}

/* CPU work comes before GPU work, but a thread that is blocked is doing none. */
static void
pass_command(struct vprof_timeline *timeline, struct wait *wait, uint64_t ns,
             const struct vprof_command_record *command)
{
   uint64_t gpu_ns = timeline->in_sample ? vprof_min(ns, timeline->blocked_ns) : 0;
   uint64_t compile_ns = vprof_share(ns - gpu_ns, command->compile_ns, command->duration_ns);
   uint64_t upload_ns = vprof_share(ns - gpu_ns, command->upload_ns, command->duration_ns);
   uint64_t readback_ns = vprof_share(ns - gpu_ns, command->readback_ns, command->duration_ns);
   uint64_t cpu_ns = vprof_minus(ns - gpu_ns, compile_ns + upload_ns + readback_ns);

   timeline->blocked_ns -= gpu_ns;
   extend(timeline, wait, VPROF_PATH_CPU, cpu_ns);
   if (cpu_ns != ns) {
      extend(timeline, wait, VPROF_PATH_GPU, gpu_ns);
      extend(timeline, wait, VPROF_PATH_COMPILE, compile_ns);
      extend(timeline, wait, VPROF_PATH_UPLOAD, upload_ns);
      extend(timeline, wait, VPROF_PATH_READBACK, readback_ns);
   }
   if (wait) {
      wait->overlap.cpu_ns += cpu_ns;
      wait->overlap.gpu_ns += gpu_ns;
      wait->overlap.compile_ns += compile_ns;
      wait->overlap.upload_ns += upload_ns;
      wait->overlap.readback_ns += readback_ns;
      wait->eventful = true;
   }
}

/* A gap inside a submit is the profiler's own, as it takes a timestamp or waits for a draw. */
static void
pass_gap(struct vprof_timeline *timeline, struct wait *wait, uint64_t ns,
         const struct vprof_record *next, const struct vprof_record *sample)
{
   bool in_submit = next && next->type == VPROF_RECORD_COMMAND && !is_outside(next) &&
                    next->position > timeline->executed;
   bool queued = sample && sample->position <= timeline->executed;
   enum vprof_path_part part = timeline->in_sample ? VPROF_PATH_GPU
                               : in_submit         ? VPROF_PATH_CPU
                               : queued            ? VPROF_PATH_GPU_QUEUE
                                                   : VPROF_PATH_LATENCY;

   /* A submit that is on its way does not wait for the GPU. */
   timeline->host_path
      .ns[in_submit || timeline->executed >= timeline->sent ? part : VPROF_PATH_LATENCY] += ns;
   timeline->guest_path.ns[wait ? part : VPROF_PATH_GUEST] += ns;
   if (!wait)
      return;
   wait->eventful |= part != VPROF_PATH_LATENCY;
   *(part == VPROF_PATH_GPU         ? &wait->overlap.gpu_ns
     : part == VPROF_PATH_CPU       ? &wait->overlap.cpu_ns
     : part == VPROF_PATH_GPU_QUEUE ? &wait->overlap.gpu_queue_ns
                                    : &wait->idle_ns) += ns;
}

/* Returns the idle time before the host's next event, less what other contexts had of it. */
static uint64_t
take_idle(const struct vprof_timeline *timeline, struct wait *wait, const struct vprof_record *next)
{
   uint64_t idle_ns = wait->idle_ns, others_ns = 0;

   if (next && next->type != VPROF_RECORD_COMMAND) {
      uint64_t held_ns =
         next->type == VPROF_RECORD_RETIRE ? next->retire.held_ns : next->host_submit.held_ns;
      others_ns =
         vprof_min(idle_ns, vprof_minus(held_ns, vprof_minus(next->time_ns, timeline->at_ns)));
   }
   wait->overlap.between.others_ns += others_ns;
   wait->idle_ns = 0;
   return idle_ns - others_ns;
}

/* The last work to be completed during a wait is what the guest waited for. */
static void
release_guest(struct vprof_timeline *timeline, const struct wait *wait, const struct vprof_path *by)
{
   if (!wait || timeline->at_ns < wait->from_ns + MIN_HELD_NS)
      return;
   for (unsigned i = 0; i < VPROF_PATH_PARTS; i++)
      timeline->moved.ns[i] += by->ns[i] - timeline->guest_path.ns[i];
   timeline->guest_path = *by;
}

static void
begin_event(struct vprof_timeline *timeline, struct wait *wait, const struct vprof_record *event)
{
   bool asked = event->type == VPROF_RECORD_HOST_SUBMIT || is_outside(event);

   if (asked && timeline->executed >= timeline->sent)
      timeline->host_path = timeline->guest_path;
   if (event->type == VPROF_RECORD_HOST_SUBMIT)
      timeline->executed = event->position;
   timeline->in_command = event->type == VPROF_RECORD_COMMAND;
   timeline->blocked_ns =
      timeline->in_command && !event->command.compile_ns ? event->command.blocked_ns : 0;

   if (wait && (wait->idle_ns || !timeline->in_command)) {
      struct vprof_between *between = &wait->overlap.between;
      uint64_t idle_ns = take_idle(timeline, wait, event);

      between->queue_ns += asked ? idle_ns : 0;
      between->fence_ns += event->type == VPROF_RECORD_RETIRE ? idle_ns : 0;
      between->poll_ns += event->type == VPROF_RECORD_RETIRE ? idle_ns : 0;
      wait->eventful = true;
   }
   if (!timeline->in_command)
      vprof_cursor_step(&timeline->host);
}

static void
collect_outside(struct vprof_timeline *timeline, const struct vprof_record *event)
{
   if (is_outside(event) && !timeline->outside_taken) {
      struct vprof_host_cost cost = vprof_host_cost_of(&event->command);
      vprof_host_cost_add(&timeline->outside, &cost);
      timeline->outside_taken = true;
   }
}

static bool
ends_submit(uint64_t position)
{
   return (position & VPROF_OFFSET_END) == VPROF_OFFSET_END;
}

static void
end_command(struct vprof_timeline *timeline, const struct wait *wait,
            const struct vprof_record *command, const struct vprof_record *sample)
{
   if (ends_submit(command->position) || is_outside(command))
      release_guest(timeline, wait, &timeline->host_path);
   /* Whatever the host goes on to, the GPU has had its work from now on. */
   if (ends_submit(command->position) && sample && sample->position <= command->position &&
       !timeline->in_sample && !timeline->gpu_behind) {
      timeline->gpu_path = timeline->host_path;
      timeline->gpu_behind = true;
   }
   if (!is_outside(command))
      timeline->executed = command->position;
   collect_outside(timeline, command);
   timeline->in_command = timeline->outside_taken = false;
   vprof_cursor_step(&timeline->host);
}

/* The GPU has just completed a batch that ends at the position. The host's driver may have been
 * waiting for that: asleep, or spinning in a readback or a flush.
 */
static void
release_host(struct vprof_timeline *timeline, const struct vprof_record *event, uint64_t position)
{
   const struct vprof_command_record *command = &event->command;
   uint64_t held_ns = vprof_minus(timeline->at_ns, event->time_ns);
   bool slept = !command->compile_ns && command->blocked_ns >= held_ns / 2;
   bool flushed = ends_submit(event->position) && !command->draws &&
                  vprof_position_submit(position) < vprof_position_submit(event->position) &&
                  end_of(event) <= timeline->at_ns + SPIN_SLACK_NS;

   if (held_ns < MIN_HELD_NS || !(slept || flushed || command->readback_ns > held_ns))
      return;
   timeline->host_path = timeline->gpu_path;
   timeline->spin_ns += slept
                           ? 0
                           : vprof_minus(vprof_min(held_ns, timeline->at_ns - timeline->spun_to_ns),
                                         command->blocked_ns);
   timeline->spun_to_ns = timeline->at_ns;
}

static void
end_sample(struct vprof_timeline *timeline, const struct wait *wait,
           const struct vprof_record *event)
{
   uint64_t position = timeline->gpu.record.position;
   bool completes = false;

   vprof_cursor_step(&timeline->gpu);
   const struct vprof_record *next = next_sample(timeline, &completes);
   if (completes || !next)
      release_guest(timeline, wait, &timeline->gpu_path);
   if (timeline->in_command)
      release_host(timeline, event, position);

   timeline->in_sample = false;
   timeline->gpu_end_ns = timeline->at_ns;
   timeline->gpu_behind = next && (next->position | VPROF_OFFSET_END) <= timeline->executed;
}

static void
begin_sample(struct vprof_timeline *timeline)
{
   if (!timeline->gpu_behind && timeline->at_ns > timeline->gpu_end_ns + MAX_GPU_REST_NS)
      timeline->gpu_path = timeline->host_path;
   timeline->in_sample = true;
}

static void
pass(struct vprof_timeline *timeline, struct wait *wait, uint64_t to_ns,
     const struct vprof_record *event, const struct vprof_record *sample)
{
   uint64_t ns = vprof_minus(to_ns, timeline->at_ns);

   if (!ns)
      return;
   if (timeline->in_command)
      pass_command(timeline, wait, ns, &event->command);
   else
      pass_gap(timeline, wait, ns, event, sample);
   timeline->gpu_path.ns[timeline->in_sample ? VPROF_PATH_GPU : VPROF_PATH_GPU_QUEUE] += ns;
   timeline->at_ns = to_ns;
}

/* The wait is NULL while the guest is in none. Returns the host's next event, or the one it is in.
 */
static const struct vprof_record *
advance(struct vprof_timeline *timeline, struct wait *wait, uint64_t to_ns)
{
   for (;;) {
      const struct vprof_record *event = next_event(timeline);
      const struct vprof_record *sample = next_sample(timeline, &(bool){false});

      /* A live meter may have moved the cursors. */
      timeline->in_command &= event && event->type == VPROF_RECORD_COMMAND;
      timeline->in_sample &= sample != NULL;

      uint64_t host_ns = !event                 ? UINT64_MAX
                         : timeline->in_command ? end_of(event)
                                                : event->time_ns;
      uint64_t gpu_ns =
         sample ? sample->time_ns + timeline->in_sample * sample->sample.duration_ns : UINT64_MAX;
      bool gpu_first =
         sample && (gpu_ns < host_ns || !event || (gpu_ns == host_ns && timeline->in_sample));

      pass(timeline, wait, vprof_min(to_ns, vprof_min(host_ns, gpu_ns)), event, sample);
      if (gpu_first ? gpu_ns > to_ns : !event || host_ns > to_ns)
         return event;

      if (gpu_first && timeline->in_sample)
         end_sample(timeline, wait, event);
      else if (gpu_first)
         begin_sample(timeline);
      else if (timeline->in_command)
         end_command(timeline, wait, event, sample);
      else
         begin_event(timeline, wait, event);

      /* Until something else happens, one plain command is like the next. */
      if (timeline->in_command && !gpu_first)
         vprof_run_add_commands(&timeline->host.decoder, &timeline->host.record,
                                event->position | VPROF_OFFSET_END, vprof_min(to_ns, gpu_ns));
   }
}

void
vprof_timeline_submit(struct vprof_timeline *timeline, vprof_guest_time at, uint64_t position)
{
   if (!timeline->clock->known)
      return;

   advance(timeline, NULL, vprof_clock_to_host(timeline->clock, at).ns);
   if (!timeline->in_command && timeline->executed >= timeline->sent &&
       timeline->executed < (position & ~(uint64_t)VPROF_OFFSET_END))
      timeline->host_path = timeline->guest_path;
   timeline->sent = position;
}

struct vprof_overlap
vprof_timeline_overlap(struct vprof_timeline *timeline, vprof_guest_time from,
                       const struct vprof_wait_record *record)
{
   struct wait wait = {.from_ns = vprof_clock_to_host(timeline->clock, from).ns};
   struct vprof_between *between = &wait.overlap.between;

   if (!timeline->clock->known)
      return wait.overlap;

   advance(timeline, NULL, wait.from_ns);
   const struct vprof_record *next = advance(timeline, &wait, wait.from_ns + record->duration_ns);

   /* What is left is the answer's way back; or for a wait that has none, the way there. */
   uint64_t idle_ns = take_idle(timeline, &wait, next);
   if (!record->round_trip)
      between->queue_ns += idle_ns;
   else if (wait.eventful || idle_ns >= MIN_BLIND_WAIT_NS)
      between->fence_ns += idle_ns;
   between->fences = between->fence_ns > 0;
   return wait.overlap;
}

void
vprof_timeline_take_outside(struct vprof_timeline *timeline, vprof_guest_time until,
                            struct vprof_host_cost *cost)
{
   uint64_t until_ns = vprof_clock_to_host(timeline->clock, until).ns;
   const struct vprof_record *event =
      timeline->clock->known ? advance(timeline, NULL, until_ns) : NULL;

   if (event && event->time_ns + (end_of(event) - event->time_ns) / 2 <= until_ns)
      collect_outside(timeline, event);
   vprof_host_cost_add(cost, &timeline->outside);
   timeline->outside = (struct vprof_host_cost){0};
}
