/* SPDX-License-Identifier: MIT */

#include "vprof_machine.h"

#include <time.h>

#include "vprof_host_clock.h"
#include "vprof_host_settings.h"

/* Captures are compared by the loop's time, so a change to it needs a new field. */
#define REFERENCE_STEPS 2000

uint64_t
vprof_machine_process_cpu_ns(void)
{
   struct timespec time = {0};

   if (vprof_host_settings()->allow_others)
      clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
   return (uint64_t)time.tv_sec * VPROF_S + (uint64_t)time.tv_nsec;
}

/* The steps can overlap, so they want all of the core. */
static uint64_t
time_loop(void)
{
   uintptr_t a = 1, b = 2, c = 3, d = 4, e = 5;
   vprof_host_time start = vprof_host_now();

#pragma GCC unroll 8
   for (uintptr_t i = 0; i < REFERENCE_STEPS; i++) {
      a += i;
      b ^= i;
      c -= i;
      d += a;
      e ^= c;
      __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e));
   }
   return vprof_host_now().ns - start.ns;
}

/* The first time round, the code is not in the cache. */
uint64_t
vprof_machine_reference_ns(void)
{
   return vprof_host_settings()->allow_others ? vprof_min(time_loop(), time_loop()) : 0;
}
