/* SPDX-License-Identifier: MIT */

/* Adds up the time on each slow path, and records it with the frame.
 *
 * A path is taken by one call, or by a stretch of Mesa's front end with the calls inside it. Each
 * moment counts for the innermost path alone. Where in the program it was taken, and with what, is
 * sampled by time, so a path costs a record a frame however often it is taken.
 */

#ifndef VPROF_SLOW_PATH_TIMER_H
#define VPROF_SLOW_PATH_TIMER_H

#include "common/base/vprof_clock.h"
#include "common/format/vprof_records.h"
#include "vprof_hooks.h"

#define VPROF_DETAIL_WORDS  7
#define VPROF_MAX_STRETCHES 4

struct vprof_slow_use {
   enum vprof_slow_path path;
   bool continues;                         /* it is more of a use that is counted elsewhere */
   const char *detail[VPROF_DETAIL_WORDS]; /* pieces of one phrase; any may be NULL */

   /* For a stretch. */
   bool has_draws;                          /* those that it makes are part of its cost */
   const struct gl_texture_object *texture; /* or NULL */
   uint64_t bytes;
};

struct vprof_slow_path_timer {
   unsigned depth;
   struct vprof_stretch {
      struct vprof_slow_use use;
      vprof_guest_time start;
      uint64_t claimed_before_ns, calls_ns;
   } stretches[VPROF_MAX_STRETCHES];
   uint64_t claimed_ns; /* by calls and stretches that ended inside another stretch */

   struct vprof_slow_use of_call; /* valid if the call in progress has a path */
   uint32_t taken;                /* a bit for each path, in this frame */
   struct vprof_slow_path_record sums[VPROF_SLOW_PATH_COUNT];
   uint64_t total_ns[VPROF_SLOW_PATH_COUNT], unsampled_ns[VPROF_SLOW_PATH_COUNT];
};

struct vprof_tracer;

/* The call in progress takes this path, unless it is part of a stretch. */
void vprof_slow_path_mark(struct vprof_tracer *tracer, const struct vprof_slow_use *use);

/* Returns false if it is not timed, and then it must not be left. */
bool vprof_slow_path_enter(struct vprof_tracer *tracer, const struct vprof_slow_use *use);
void vprof_slow_path_leave(struct vprof_tracer *tracer);

/* The path of the innermost stretch, if there is one. */
static inline enum vprof_slow_path
vprof_slow_path_current(const struct vprof_slow_path_timer *timer)
{
   return timer->depth ? timer->stretches[timer->depth - 1].use.path : VPROF_SLOW_NONE;
}

/* For the tracer. The first settles the call's path, and comes before the call's record. */
void vprof_slow_path_end_call(struct vprof_tracer *tracer, uint64_t duration_ns);
void vprof_slow_path_end_frame(struct vprof_tracer *tracer);

#endif
