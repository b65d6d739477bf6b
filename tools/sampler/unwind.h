/* SPDX-License-Identifier: MIT */

/* Finds a thread's callers in a copy of its stack.
 *
 * libdw reads the rule for each address from .eh_frame. Its own unwinder does that afresh for every
 * frame of every sample, so the rules are kept here and applied to the few registers that matter.
 * Code that has no rule, as a JIT's, is taken to keep a frame pointer.
 */

#ifndef VPROF_UNWIND_H
#define VPROF_UNWIND_H

#include "address_space.h"

/* A sample, as perf or the signal handler took it. */
struct vprof_raw_sample {
   uint64_t time_ns;
   int32_t thread;
   uint32_t periods;
   bool in_kernel;
   uint64_t registers[VPROF_REGISTER_COUNT]; /* all 0 if it has none */
   const uint8_t *stack;
   size_t stack_size;
};

/* Stores at most `most`, the innermost first, and returns how many. A caller's is inside its call.
 */
unsigned vprof_unwind(struct vprof_address_space *space, const struct vprof_raw_sample *sample,
                      struct vprof_location *locations, unsigned most);

#endif
