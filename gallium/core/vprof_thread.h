/* SPDX-License-Identifier: MIT */

/* Accounts for a thread's time, whichever contexts it spends it in. */

#ifndef VPROF_THREAD_H
#define VPROF_THREAD_H

#include "common/base/vprof_clock.h"
#include "common/format/vprof_records.h"
#include "vprof_sleep.h"

/* A shorter stretch cannot hold a sleep, so it is not worth a system call. */
#define VPROF_LONG_STRETCH_NS (40 * VPROF_US)

struct vprof_thread_totals {
   uint64_t idle_ns;
   uint64_t starved_ns; /* the part of that in which it was ready to run */
   uint64_t wait_ns;
   uint64_t busy_ns[VPROF_CAUSE_COUNT]; /* in the driver, and not waiting */
   uint64_t blocked_ns;                 /* the part of that which was off the CPU all the same */
};

struct vprof_thread {
   struct vprof_clock clock;
   struct vprof_tracer *active; /* inside a timed call */
   struct vprof_scope *scope;   /* the innermost */
   unsigned swap_depth;         /* in the window system's code, on the program's behalf */
   vprof_guest_time left_driver;
   struct vprof_cpu_mark mark;
   struct vprof_run_queue run_queue;
   struct vprof_thread_totals totals;
};

extern _Thread_local struct vprof_thread vprof_thread;

static inline vprof_guest_time
vprof_thread_now(struct vprof_thread *thread)
{
   return (vprof_guest_time){vprof_clock_read(&thread->clock)};
}

static inline vprof_guest_time
vprof_guest_now(void)
{
   return vprof_thread_now(&vprof_thread);
}

/* Ends a stretch outside the driver, and counts the part of it spent off the CPU. */
static inline void
vprof_thread_end_gap(struct vprof_thread *thread, vprof_guest_time now)
{
   uint64_t gap_ns = now.ns - thread->left_driver.ns;

   if (gap_ns >= VPROF_LONG_STRETCH_NS) {
      uint64_t off_ns = vprof_min(gap_ns, vprof_cpu_mark_advance(&thread->mark, now.ns));

      if (thread->swap_depth) {
         thread->totals.busy_ns[VPROF_CAUSE_PRESENT] += gap_ns;
         thread->totals.blocked_ns += off_ns;
      } else {
         thread->totals.idle_ns += off_ns;
      }
      thread->totals.starved_ns +=
         vprof_run_queue_add(&thread->run_queue, off_ns, !thread->swap_depth);
   }
   thread->left_driver = now;
}

#endif
