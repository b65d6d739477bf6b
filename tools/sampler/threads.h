/* SPDX-License-Identifier: MIT */

/* Chooses the threads to sample, as they come and go, and has each sampled.
 *
 * A thread is taken up about 50 ms after it first works. On the host only the renderer's thread and
 * the driver's are, the latter by Mesa's names for them.
 *
 * Under perf, the kernel sets a timer each time that a thread gets a CPU, which in a VM costs
 * microseconds. So one that does that over 200 times a second is moved to a CPU timer, which costs
 * nothing between ticks. That is only for a thread that uses GL or is a driver's: another may run
 * on a stack that has no room for a signal. If it has no timer, its rate is halved from 800 times a
 * second, and so on down to a sixteenth or 30 Hz: the kernel sets no timer where a tick comes
 * first.
 *
 * Under a timer, a thread is left out if its stack is under 100 KiB or it starts after a new
 * seccomp filter, as in a browser. A process that uses io_uring gets no timers, and a new ring is
 * seen within 2 s.
 */

#ifndef VPROF_SAMPLER_THREADS_H
#define VPROF_SAMPLER_THREADS_H

#include "common/base/vprof_tasks.h"
#include "perf_events.h"

struct vprof_watched_thread {
   pid_t id;
   char name[VPROF_TASK_NAME_SIZE];
   bool uses_gl;
   enum {
      VPROF_THREAD_IDLE, /* so far, or none of the renderer's */
      VPROF_THREAD_SAMPLED,
      VPROF_THREAD_LEFT_OUT, /* it cannot be, or not safely */
   } state;
   uint64_t first_round, last_round; /* in which it was there */

   struct vprof_perf_event event;
   uint64_t runs, runs_round; /* how often it had been given a CPU, and when that was read */
   unsigned high_counts;      /* of those, in a row */
   struct vprof_timed_thread *timer;
   uint64_t owed_ns; /* of its timer's samples, less than a period */
   bool keeps_perf;  /* it can have no timer */
};

struct vprof_watched_threads {
   struct vprof_sampling *shared;
   struct vprof_address_space *space;
   GDir *folder;
   GHashTable *by_id;
   unsigned filters; /* of seccomp, that are known to allow all that a timer needs */
   uint64_t round;
   unsigned left_out;
   bool may_move;       /* from perf to a timer; the caller sets it */
   unsigned moved;      /* in all */
   uint64_t sampled_ns; /* the caller adds each sample's time */
   uint64_t process_ns;
   bool looks_at_all; /* in this round */
};

void vprof_watched_threads_init(struct vprof_watched_threads *threads,
                                struct vprof_sampling *shared, struct vprof_address_space *space);
/* Forgets those that have ended, so their samples must have been read. */
void vprof_watched_threads_update(struct vprof_watched_threads *threads);
/* Tells the process if it has put itself in a sandbox since we started. */
void vprof_watched_threads_check_filters(struct vprof_watched_threads *threads);

#endif
