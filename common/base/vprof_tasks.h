/* SPDX-License-Identifier: MIT */

/* What the kernel says of this process's threads. Where /proc is hidden, there are none. */

#ifndef VPROF_TASKS_H
#define VPROF_TASKS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define VPROF_TASK_NAME_SIZE 16

/* Returns how many it has stored. */
unsigned vprof_tasks_list(pid_t *ids, unsigned most);
/* Reads the first line of a file in a thread's folder, such as "comm". Returns false on failure. */
bool vprof_task_read(pid_t id, const char *file, char *line, size_t size);

/* The kernel's encoding of a thread's CPU clock. libc has it only for a pthread_t. */
static inline clockid_t
vprof_task_clock(pid_t id)
{
   return (clockid_t)(~(unsigned)id << 3 | 6);
}

/* The same encoding gives the id of a thread that may not have run yet. */
static inline pid_t
vprof_task_id(pthread_t thread)
{
   clockid_t clock;

   return pthread_getcpuclockid(thread, &clock) ? 0 : (pid_t)(~(unsigned)clock >> 3);
}

/* 0 once the thread has ended. */
uint64_t vprof_task_cpu_ns(pid_t id);

/* How many seccomp filters a thread of any process has. UINT_MAX if that is not known. */
unsigned vprof_task_filters(pid_t process, pid_t id);
/* The same in two steps, since a new filter may forbid opening files. Rewind to read again. */
int vprof_task_open_status(pid_t process, pid_t id);
unsigned vprof_task_read_filters(int status_fd);

#endif
