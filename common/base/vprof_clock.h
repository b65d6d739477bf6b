/* SPDX-License-Identifier: MIT */

/* Clocks, and a type for each so that mixing them does not compile.
 *
 * Every time is CLOCK_MONOTONIC on its own side. Where the processor's counter
 * is trustworthy, reads within a millisecond or so of the last real one are
 * interpolated from it, which halves their cost. Because the interpolation
 * never reaches far, suspend, migration and frequency errors cannot build up.
 */

#ifndef VPROF_CLOCK_H
#define VPROF_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#define VPROF_US UINT64_C(1000)
#define VPROF_MS UINT64_C(1000000)
#define VPROF_S  UINT64_C(1000000000)

typedef struct {
   uint64_t ns;
} vprof_guest_time;

typedef struct {
   uint64_t ns;
} vprof_host_time;

typedef struct {
   uint64_t ns;
} vprof_gpu_time;

/* On the clock of whichever side was sampled. */
typedef struct {
   uint64_t ns;
} vprof_cpu_time;

/* For one thread. All zeros is a valid initial state. */
struct vprof_clock {
   uint64_t anchor_ticks;
   uint64_t anchor_ns;
   uint64_t reach_ticks; /* 0 until the rate is known */
   uint64_t ns_per_tick; /* 32.32 fixed point */
   uint64_t last_ns;
   uint64_t baseline_ticks;
   uint64_t baseline_ns;
};

uint64_t vprof_monotonic_ns(void);
uint64_t vprof_clock_anchor(struct vprof_clock *clock);

static inline uint64_t
vprof_clock_ticks(void)
{
#if defined(__x86_64__) || defined(__i386__)
   return __builtin_ia32_rdtsc();
#else
   return 0;
#endif
}

/* Always goes on, even where an interpolation had run ahead, so that nothing lasts 0. */
static inline uint64_t
vprof_clock_read(struct vprof_clock *clock)
{
   uint64_t ticks = clock->reach_ticks ? vprof_clock_ticks() - clock->anchor_ticks : 0;
   uint64_t ns = ticks < clock->reach_ticks
                    ? clock->anchor_ns + ((ticks * clock->ns_per_tick) >> 32)
                    : vprof_clock_anchor(clock);

   clock->last_ns = ns > clock->last_ns ? ns : clock->last_ns + 1;
   return clock->last_ns;
}

/* What one read of the system clock costs: over a microsecond with hpet. */
uint64_t vprof_clock_cost_ns(void);

/* Measures how long the calling thread has been off the CPU. */
struct vprof_cpu_mark {
   uint64_t wall_ns;
   uint64_t cpu_ns;
};

/* Moves the mark to now, and returns the time off the CPU since its last place.
 * This is a system call, so it is for stretches that are long anyway.
 */
uint64_t vprof_cpu_mark_advance(struct vprof_cpu_mark *mark, uint64_t now_ns);
/* What those calls have taken this thread since it last asked. */
uint64_t vprof_cpu_mark_take_cost_ns(void);
uint64_t vprof_thread_cpu_ns(void);

static inline uint64_t
vprof_min(uint64_t a, uint64_t b)
{
   return a < b ? a : b;
}

static inline uint64_t
vprof_max(uint64_t a, uint64_t b)
{
   return a > b ? a : b;
}

/* That part of an amount, and no more than all of it. */
static inline uint64_t
vprof_share(uint64_t amount, uint64_t part, uint64_t whole)
{
   if (!part || part >= whole)
      return part ? amount : 0;
   return (uint64_t)((double)(amount & INT64_MAX) * (double)part / (double)whole);
}

/* a - b, or 0 if b is larger. */
static inline uint64_t
vprof_minus(uint64_t a, uint64_t b)
{
   return a > b ? a - b : 0;
}

#endif
