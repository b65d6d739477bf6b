/* SPDX-License-Identifier: MIT */

/* Sums CPU samples by function.
 *
 * Threads of one name share a row. What the compiler inlined counts as the function that it went
 * into, with its own line. Time in the kernel is `[kernel]` under perf; under a timer it goes to
 * the function that made the system call.
 */

#ifndef VPROF_SYMBOL_TALLY_H
#define VPROF_SYMBOL_TALLY_H

#include "model/walk.h"

struct vprof_symbol_row {
   /* These tell rows apart. */
   const char *symbol, *module, *side, *layer, *thread;
   uint64_t pid;
   uint64_t on_frame_thread;

   uint64_t self_ns, total_ns, samples;
   const struct vprof_stack_frame *stack; /* the one that it was sampled with most */

   /* Once it has been described: where most of its own time was, and in which call. */
   const char *file, *place, *gl_name;
   uint64_t line;

   GHashTable *stacks, *calls; /* the time for each */
   uint64_t last_sample;
};

struct vprof_symbol_tally {
   GHashTable *by_key;
   GPtrArray *rows;
   uint64_t samples;
   bool tells_frame_thread; /* from others of its name. The caller may set it */
};

void vprof_symbol_tally_init(struct vprof_symbol_tally *tally);
void vprof_symbol_tally_finish(struct vprof_symbol_tally *tally);

/* The time is the function's own in that frame of the sample's stack. */
void vprof_symbol_tally_add_self(struct vprof_symbol_tally *tally,
                                 const struct vprof_cpu_sample *sample,
                                 const struct vprof_stack_frame *frame);
/* Adds to the total of every function on its stack. */
void vprof_symbol_tally_add_totals(struct vprof_symbol_tally *tally,
                                   const struct vprof_cpu_sample *sample);
/* By their own time, and then their totals. */
void vprof_symbol_tally_rank(struct vprof_symbol_tally *tally);

/* This may read debug files. */
void vprof_symbol_row_describe(struct vprof_symbol_row *row);

static inline struct vprof_module *
vprof_symbol_row_stripped(const struct vprof_symbol_row *row)
{
   return row->stack->symbol.is_named ? NULL : row->stack->symbol.module;
}

#endif
