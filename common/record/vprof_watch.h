/* SPDX-License-Identifier: MIT */

/* What a thread cannot see of itself, and so the writer's thread notices as it wakes: that the
 * whole process was stopped, and what a thread is blocked on.
 */

#ifndef VPROF_WATCH_H
#define VPROF_WATCH_H

#include <stdint.h>
#include <sys/types.h>

/* The writer calls these around each of its sleeps, and the third once it holds no lock. */
void vprof_watch_sleep(uint64_t until_ns);
void vprof_watch_wake(void);
void vprof_watch_threads(void);

/* For how much of a stretch that ends now the process was stopped, as by SIGSTOP or a debugger. */
uint64_t vprof_watch_paused_ns(uint64_t from_ns, uint64_t now_ns);

/* Has the thread watched for the next second. Returns the part of its recent sleep, from 0 to 1, in
 * which it waited for another thread and not for a time or an event.
 */
double vprof_watch_locked(pid_t thread, uint64_t now_ns);

#endif
