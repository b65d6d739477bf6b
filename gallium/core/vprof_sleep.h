/* SPDX-License-Identifier: MIT */

/* Says why a thread was off the CPU outside the driver.
 *
 * The answers are in /proc, which takes microseconds to read. So it is read only in proportion to
 * the time that the thread has lost.
 *
 * Without /proc, all such time is `idle`.
 */

#ifndef VPROF_SLEEP_H
#define VPROF_SLEEP_H

#include "common/base/vprof_tasks.h"
#include "common/record/vprof_stream.h"

#define VPROF_MAX_OTHER_THREADS 96

/* One thread's. It starts as zeros. */
struct vprof_run_queue {
   uint64_t off_ns, idle_ns;  /* since the last reading: in all, and outside the driver */
   uint64_t delay_ns, slices; /* as read then */
};

/* Takes a stretch off the CPU. Returns how much of the recent idle time the thread was ready to
 * run.
 */
uint64_t vprof_run_queue_add(struct vprof_run_queue *queue, uint64_t off_ns, bool idle);

/* What the process's other threads have been doing. It starts as zeros. */
struct vprof_other_threads {
   uint64_t read_ns;
   unsigned count;
   pid_t ids[VPROF_MAX_OTHER_THREADS];
   uint64_t cpu_ns[VPROF_MAX_OTHER_THREADS];
   double load;                        /* in cores, between the last two readings */
   char busiest[VPROF_TASK_NAME_SIZE]; /* then */
};

/* Writes a sleep record, if there is anything to say of the frame that ends now. */
void vprof_sleep_note(struct vprof_other_threads *threads, struct vprof_stream *stream,
                      const struct vprof_frame_record *frame, uint64_t starved_ns,
                      vprof_guest_time now);

#endif
