/* SPDX-License-Identifier: MIT */

#include "vprof_sleep.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/record/vprof_watch.h"

#define READ_AFTER_OFF_NS (2 * VPROF_MS)
#define LOAD_OVER_NS      (50 * VPROF_MS)
/* A wait for other threads is looked into from this part of the frame. */
#define LEAST_LOCKED 10

uint64_t
vprof_run_queue_add(struct vprof_run_queue *queue, uint64_t off_ns, bool idle)
{
   char line[80], *rest;

   queue->off_ns += off_ns;
   queue->idle_ns += idle ? off_ns : 0;
   if (queue->off_ns < READ_AFTER_OFF_NS)
      return 0;

   struct vprof_run_queue last = *queue;
   vprof_task_read(gettid(), "schedstat", line, sizeof(line));
   strtoull(line, &rest, 10);
   *queue = (struct vprof_run_queue){.delay_ns = strtoull(rest, &rest, 10)};
   queue->slices = strtoull(rest, NULL, 10);
   if (!last.slices || queue->slices < last.slices)
      return 0;

   /* If the kernel never switched threads, it was the hypervisor that took the time. */
   uint64_t delay_ns = queue->slices == last.slices ? last.off_ns : queue->delay_ns - last.delay_ns;
   return (uint64_t)((double)last.idle_ns * (double)vprof_min(delay_ns, last.off_ns) /
                     (double)last.off_ns);
}

static uint64_t
cpu_before_ns(const struct vprof_other_threads *threads, pid_t id)
{
   for (unsigned i = 0; i < threads->count; i++) {
      if (threads->ids[i] == id)
         return threads->cpu_ns[i];
   }
   return 0;
}

static void
measure_load(struct vprof_other_threads *threads, uint64_t now_ns)
{
   struct vprof_other_threads before = *threads;
   uint64_t total_ns = 0, most_ns = 0;
   pid_t own = gettid(), busiest = 0;

   threads->read_ns = now_ns;
   threads->count = vprof_tasks_list(threads->ids, VPROF_MAX_OTHER_THREADS);
   for (unsigned i = 0; i < threads->count; i++) {
      pid_t id = threads->ids[i];

      threads->cpu_ns[i] = id == own ? 0 : vprof_task_cpu_ns(id);
      uint64_t used_ns = vprof_minus(threads->cpu_ns[i], cpu_before_ns(&before, id));
      total_ns += used_ns;
      busiest = used_ns > most_ns ? id : busiest;
      most_ns = vprof_max(most_ns, used_ns);
   }
   threads->load = before.read_ns ? (double)total_ns / (double)(now_ns - before.read_ns) : 0;
   vprof_task_read(busiest, "comm", threads->busiest, sizeof(threads->busiest));
}

void
vprof_sleep_note(struct vprof_other_threads *threads, struct vprof_stream *stream,
                 const struct vprof_frame_record *frame, uint64_t starved_ns, vprof_guest_time now)
{
   struct vprof_sleep_record record = {
      .starved_ns = vprof_min(starved_ns, frame->idle_ns),
      .paused_ns = vprof_watch_paused_ns(now.ns - frame->duration_ns, now.ns),
   };
   uint64_t asleep_ns = frame->idle_ns - record.starved_ns;

   if (asleep_ns > frame->duration_ns / LEAST_LOCKED)
      record.locked_ns = (uint64_t)((double)asleep_ns * vprof_watch_locked(gettid(), now.ns));
   if (record.locked_ns && now.ns - threads->read_ns >= LOAD_OVER_NS)
      measure_load(threads, now.ns);
   record.thread_ns =
      vprof_min(record.locked_ns, (uint64_t)(threads->load * (double)frame->duration_ns));

   if (record.starved_ns | record.locked_ns | record.paused_ns)
      vprof_stream_put_text(stream, VPROF_RECORD_SLEEP, (const uint64_t *)&record,
                            sizeof(record) / sizeof(uint64_t), threads->busiest,
                            record.thread_ns ? strlen(threads->busiest) : 0);
}
