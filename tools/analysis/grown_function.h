/* SPDX-License-Identifier: MIT */

/* Finds the function that a long frame spent its extra time in, from CPU samples.
 *
 * Loading a level is spread over many small functions, and all of it is below main(). So it is the
 * innermost function that has most of the growth, its callees counted in.
 */

#ifndef VPROF_GROWN_FUNCTION_H
#define VPROF_GROWN_FUNCTION_H

#include "model/walk.h"

/* For one side. It starts as zeros. */
struct vprof_function_costs {
   GHashTable *by_name;
   uint64_t samples; /* so far */
   unsigned usual_frames;
};

/* With no stack there is none. */
struct vprof_grown_function {
   const struct vprof_stack_frame *stack;
   uint64_t growth_ns;
};

void vprof_function_costs_add(struct vprof_function_costs *costs,
                              const struct vprof_cpu_sample *sample);
/* A usual frame is what the next long ones are compared with. */
struct vprof_grown_function vprof_function_costs_end_frame(struct vprof_function_costs *costs,
                                                           bool is_usual);
void vprof_function_costs_finish(struct vprof_function_costs *costs);

#endif
