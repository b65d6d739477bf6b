/* SPDX-License-Identifier: MIT */

/* Reads the CPU samples that may concern a context, in order of time.
 *
 * They are of a whole process, and are stored with whichever of its contexts was at hand.
 */

#ifndef VPROF_CPU_READER_H
#define VPROF_CPU_READER_H

#include "profile.h"
#include "stacks.h"

struct vprof_cpu_thread {
   uint64_t id;
   const char *name; /* interned, or NULL if the thread has not been described */
   bool uses_gl;
};

struct vprof_cpu_reader {
   /* The current sample. The stack is NULL at the end. */
   const struct vprof_stack_frame *stack;
   struct vprof_cpu_thread thread;
   uint64_t time_ns, cpu_ns;
   /* The stretch in which that sampler ran, as far as it has been read. */
   uint64_t since_ns, until_ns;

   enum vprof_cpu_side side;
   GArray *lanes; /* that are still to be read, the first last */
   struct vprof_cursor cursor;
   struct vprof_sampler_record sampler;
   GArray *threads, *modules, *symbols, *frames; /* by their numbers */
};

/* Leaves it on the first sample. Returns false, and needs no finishing, if there is no lane. */
bool vprof_cpu_reader_init(struct vprof_cpu_reader *reader,
                           const struct vprof_recorded_context *context, enum vprof_cpu_side side);
void vprof_cpu_reader_step(struct vprof_cpu_reader *reader);
void vprof_cpu_reader_finish(struct vprof_cpu_reader *reader);

/* How a side of a context was sampled. */
struct vprof_cpu_sampling {
   enum vprof_cpu_method method;
   uint64_t period_ns;
   uint64_t taken, lost, threads_left_out;
   uint64_t timer_threads; /* that were moved from perf */
   const char *why_not;    /* if the process found that it could not be, or NULL */
};

struct vprof_cpu_sampling vprof_cpu_sampling(const struct vprof_recorded_context *context,
                                             enum vprof_cpu_side side);

#endif
