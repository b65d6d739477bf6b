/* SPDX-License-Identifier: MIT */

#include "vprof_driver_threads.h"

#include <string.h>

#include "common/base/vprof_clock.h"
#include "vprof_host_settings.h"

#define MAX_THREADS 512

/* A context's thread is made with it, and so before it is recorded. */
static void
list(struct vprof_driver_threads *threads)
{
   pid_t ids[MAX_THREADS];
   char name[VPROF_TASK_NAME_SIZE];
   unsigned count = vprof_host_settings()->allow_others ? vprof_tasks_list(ids, MAX_THREADS) : 0;

   while (count-- && threads->count < VPROF_MAX_DRIVER_THREADS) {
      if (vprof_task_read(ids[count], "comm", name, sizeof(name)) && strstr(name, ":gdrv")) {
         threads->ids[threads->count] = ids[count];
         threads->cpu_ns[threads->count++] = vprof_task_cpu_ns(ids[count]);
      }
   }
   threads->listed = true;
}

uint64_t
vprof_driver_threads_advance(struct vprof_driver_threads *threads)
{
   uint64_t most_ns = 0;

   if (!threads->listed)
      list(threads);
   for (unsigned i = 0; i < threads->count; i++) {
      uint64_t cpu_ns = vprof_task_cpu_ns(threads->ids[i]);

      most_ns = vprof_max(most_ns, vprof_minus(cpu_ns, threads->cpu_ns[i]));
      threads->cpu_ns[i] = cpu_ns;
   }
   return threads->count ? most_ns + 1 : 0;
}
