/* SPDX-License-Identifier: MIT */

#include "vprof_clock.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define REACH_TICKS (UINT64_C(1) << 22)
/* A slower read was interrupted, and would pair the two clocks badly. */
#define MAX_READ_TICKS 2000
#define BASELINE_NS    (20 * VPROF_MS)
/* Too short to lose the CPU and get it back. */
#define SAME_READING_NS (4 * VPROF_US)

#define CLOCK_SOURCES "/sys/devices/system/clocksource/clocksource0/"

static bool counter_usable;
static _Thread_local struct vprof_cpu_mark last_reading;
static _Thread_local uint64_t readings_ns;

static uint64_t
read_ns(clockid_t id)
{
   struct timespec now = {0};

   clock_gettime(id, &now);
   return (uint64_t)now.tv_sec * VPROF_S + (uint64_t)now.tv_nsec;
}

uint64_t
vprof_monotonic_ns(void)
{
   return read_ns(CLOCK_MONOTONIC);
}

static void
read_line(const char *path, char *line, int size)
{
   FILE *file = fopen(path, "re");

   if (!file || !fgets(line, size, file))
      line[0] = '\0';
   if (file)
      fclose(file);
}

/* The kernel has already tested the counter, and does not offer one that failed. It uses kvm-clock
 * either way.
 */
static void
probe_counter(void)
{
   char current[32], offered[128];

   read_line(CLOCK_SOURCES "current_clocksource", current, sizeof(current));
   read_line(CLOCK_SOURCES "available_clocksource", offered, sizeof(offered));
   counter_usable = (!strcmp(current, "tsc\n") || !strcmp(current, "kvm-clock\n")) &&
                    strstr(offered, "tsc ") && vprof_clock_ticks();
}

uint64_t
vprof_clock_anchor(struct vprof_clock *clock)
{
   static pthread_once_t probed = PTHREAD_ONCE_INIT;

   pthread_once(&probed, probe_counter);
   if (!counter_usable)
      return vprof_monotonic_ns();

   uint64_t before = vprof_clock_ticks();
   uint64_t ns = vprof_monotonic_ns();
   uint64_t spent = vprof_clock_ticks() - before;
   if (spent > MAX_READ_TICKS)
      return ns;

   clock->anchor_ticks = before + spent / 2;
   clock->anchor_ns = ns;

   uint64_t span_ns = ns - clock->baseline_ns;
   if (span_ns < BASELINE_NS)
      return ns;

   /* A long gap may hide a suspend, during which only one of the clocks ran. */
   if (span_ns < VPROF_S && clock->anchor_ticks > clock->baseline_ticks) {
      uint64_t rate = (span_ns << 32) / (clock->anchor_ticks - clock->baseline_ticks);
      bool steady = rate - clock->ns_per_tick + rate / 1000 <= rate / 500;

      clock->reach_ticks = steady ? REACH_TICKS : 0;
      clock->ns_per_tick = rate;
   }
   clock->baseline_ticks = clock->anchor_ticks;
   clock->baseline_ns = ns;
   return ns;
}

uint64_t
vprof_clock_cost_ns(void)
{
   uint64_t best = UINT64_MAX;
   uint64_t last = vprof_monotonic_ns();

   for (unsigned i = 0; i < 16; i++) {
      uint64_t now = vprof_monotonic_ns();
      best = vprof_min(best, now - last);
      last = now;
   }
   return best;
}

uint64_t
vprof_thread_cpu_ns(void)
{
   return read_ns(CLOCK_THREAD_CPUTIME_ID);
}

uint64_t
vprof_cpu_mark_take_cost_ns(void)
{
   uint64_t ns = readings_ns;

   readings_ns = 0;
   return ns;
}

uint64_t
vprof_cpu_mark_advance(struct vprof_cpu_mark *mark, uint64_t now_ns)
{
   if (now_ns - last_reading.wall_ns > SAME_READING_NS) {
      last_reading = (struct vprof_cpu_mark){now_ns, vprof_thread_cpu_ns()};
      /* The kernel may take the CPU away here, which it would have done soon in any case. */
      readings_ns += vprof_min(vprof_minus(vprof_monotonic_ns(), now_ns), SAME_READING_NS);
   }

   uint64_t cpu_ns = last_reading.cpu_ns + (now_ns - last_reading.wall_ns);
   uint64_t off_ns =
      mark->wall_ns ? vprof_minus(now_ns - mark->wall_ns, vprof_minus(cpu_ns, mark->cpu_ns)) : 0;

   *mark = (struct vprof_cpu_mark){now_ns, cpu_ns};
   return off_ns;
}
