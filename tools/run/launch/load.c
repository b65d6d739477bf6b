/* SPDX-License-Identifier: MIT */

#include "load.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include <glib.h>

#include "common/base/vprof_clock.h"
#include "common/base/vprof_value.h"

static uint64_t
cpu_ns_of(int who)
{
   struct rusage usage = {0};

   getrusage(who, &usage);
   return (uint64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * VPROF_S +
          (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * VPROF_US;
}

static void
read_machine(struct vprof_load *load)
{
   enum {
      USER,
      NICE,
      SYSTEM,
      IDLE,
      IO_WAIT,
      IRQ,
      SOFT_IRQ,
      STEAL,
      COUNT
   };
   uint64_t tick_ns = VPROF_S / (uint64_t)sysconf(_SC_CLK_TCK), ticks[COUNT];
   g_autofree char *text = NULL;

   if (!g_file_get_contents("/proc/stat", &text, NULL, NULL) || !g_str_has_prefix(text, "cpu "))
      return;

   char *next = text + strlen("cpu ");
   for (unsigned i = 0; i < COUNT; i++)
      ticks[i] = strtoull(next, &next, 10);
   load->machine_cpu_ns =
      (ticks[USER] + ticks[NICE] + ticks[SYSTEM] + ticks[IRQ] + ticks[SOFT_IRQ]) * tick_ns;
   load->steal_ns = ticks[STEAL] * tick_ns;
}

struct vprof_load
vprof_load_now(void)
{
   struct vprof_load load = {vprof_monotonic_ns(), cpu_ns_of(RUSAGE_CHILDREN),
                             cpu_ns_of(RUSAGE_SELF), VPROF_NONE, VPROF_NONE};

   read_machine(&load);
   return load;
}
