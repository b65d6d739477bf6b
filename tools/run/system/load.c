/* SPDX-License-Identifier: MIT */

#include "load.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/base/vprof_clock.h"
#include "common/base/vprof_value.h"
#include "util/files.h"

static uint64_t
cpu_ns_of(int who)
{
   struct rusage usage = {0};

   getrusage(who, &usage);
   return (uint64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * VPROF_S +
          (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * VPROF_US;
}

struct vprof_load
vprof_load_now(void)
{
   struct vprof_load load = {vprof_monotonic_ns(),
                             cpu_ns_of(RUSAGE_CHILDREN) + cpu_ns_of(RUSAGE_SELF), VPROF_NONE,
                             VPROF_NONE};
   uint64_t tick_ns = VPROF_S / (uint64_t)sysconf(_SC_CLK_TCK);
   uint64_t user, nice, system, irq, soft_irq, steal;
   g_autofree char *text = vprof_file_text("/proc/stat");

   if (text &&
       sscanf(text,
              "cpu %" SCNu64 " %" SCNu64 " %" SCNu64 " %*s %*s %" SCNu64 " %" SCNu64 " %" SCNu64,
              &user, &nice, &system, &irq, &soft_irq, &steal) == 6) {
      load.machine_cpu_ns = (user + nice + system + irq + soft_irq) * tick_ns;
      load.steal_ns = steal * tick_ns;
   }
   return load;
}
