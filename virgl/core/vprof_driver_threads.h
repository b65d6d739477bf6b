/* SPDX-License-Identifier: MIT */

/* The CPU time of the threads on which Mesa's drivers do the work that calls only queue.
 *
 * They are known by name, and read once a frame where the host allows `others`.
 */

#ifndef VPROF_DRIVER_THREADS_H
#define VPROF_DRIVER_THREADS_H

#include "common/base/vprof_tasks.h"

#define VPROF_MAX_DRIVER_THREADS 32

/* Starts as zeros. */
struct vprof_driver_threads {
   bool listed;
   unsigned count;
   pid_t ids[VPROF_MAX_DRIVER_THREADS];
   uint64_t cpu_ns[VPROF_MAX_DRIVER_THREADS];
};

/* Of the busiest since the last call, plus 1. Each context has its own, and which is not known.
 * So it is 0 unless the host allows `others`, as it is where there are none.
 */
uint64_t vprof_driver_threads_advance(struct vprof_driver_threads *threads);

#endif
