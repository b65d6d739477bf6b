/* SPDX-License-Identifier: MIT */

/* The functions that a summary names when a CPU is the limit.
 *
 * Time in the C library and the kernel goes to the function that called them, since that is the one
 * that somebody can change.
 */

#ifndef VPROF_HOT_FUNCTIONS_H
#define VPROF_HOT_FUNCTIONS_H

#include "symbol_tally.h"
#include "tally.h"

#define VPROF_HOT_FUNCTIONS 5

struct vprof_hot_functions {
   struct vprof_symbol_tally all;
   uint64_t frames[VPROF_CPU_SIDES]; /* that were sampled */
   struct vprof_tally gl_calls;      /* the front end's time, by entry point. Ranked */
   uint64_t frontend_ns;             /* in all of those, and in none */

   /* The hottest of those that bear on the limit, described. */
   struct vprof_symbol_row *rows[VPROF_HOT_FUNCTIONS];
   unsigned count;
};

void vprof_hot_functions_init(struct vprof_hot_functions *hot);
void vprof_hot_functions_finish(struct vprof_hot_functions *hot);
void vprof_hot_functions_add(struct vprof_hot_functions *hot,
                             const struct vprof_cpu_sample *sample);
/* Other threads of the guest count only if the frame waits for them. */
void vprof_hot_functions_choose(struct vprof_hot_functions *hot, enum vprof_limit limit,
                                bool waits_for_threads, uint64_t frame_ns);

/* In a mean frame. */
static inline uint64_t
vprof_hot_function_ns(const struct vprof_hot_functions *hot, const struct vprof_symbol_row *row)
{
   return vprof_value_mean(row->self_ns, hot->frames[row->stack->side]);
}

#endif
