/* SPDX-License-Identifier: MIT */

/* Copies a thread's stack each time that it has used some CPU, where perf events are refused.
 *
 * The signal is the one that glibc keeps for setuid(). Through libc no program can handle it,
 * reset it, block it or wait for it, so there is nothing to clash with, and it is never left
 * pending for a ppoll() to find. The kernel raises it on the way back to user space, and so it
 * interrupts no system call but io_uring's wait, which does that work itself.
 *
 * Callers take turns.
 */

#ifndef VPROF_CPU_TIMER_H
#define VPROF_CPU_TIMER_H

#include <pthread.h>

#include "vprof_sampling.h"

/* Whether all of the above is true of this libc, kernel and processor. */
bool vprof_cpu_timers_are_safe(void);

/* Gives the calling thread a stack for signals, unless it has one, so that even the first sample
 * keeps off a coroutine's. Returns false if it is not to have a timer.
 */
bool vprof_cpu_timers_prepare_thread(void);

/* Names the thread that will call the next two. */
void vprof_cpu_timers_start(pthread_t thread);
/* Makes and deletes timers, as the sampler's list of threads says, until the calling thread gets
 * another seccomp filter.
 */
void vprof_cpu_timers_update(struct vprof_sampling *shared);
/* Once this returns, no handler of ours runs or will. */
void vprof_cpu_timers_stop(struct vprof_sampling *shared);
/* For a forked child, which has the handler but no timers. */
void vprof_cpu_timers_abandon(void);

#endif
