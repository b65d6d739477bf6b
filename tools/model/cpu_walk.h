/* SPDX-License-Identifier: MIT */

/* Finds the frame and the call of each CPU sample, as a source walks a context.
 *
 * A guest's sample is placed by its time. The host's is placed by the command that it fell in, and
 * so by position; one of the renderer's thread that fell in none is another context's. A driver's
 * own threads serve all contexts, and count for this one while it has work on the host.
 */

#ifndef VPROF_CPU_WALK_H
#define VPROF_CPU_WALK_H

#include "frontend.h"

struct vprof_cpu_walk {
   const struct vprof_recorded_context *context;
   const struct vprof_visitor *visitor;
   struct vprof_cpu_reader readers[VPROF_CPU_SIDES];
   GPtrArray *longer; /* contexts of the same program, or NULL */
   uint64_t thread;   /* that makes the calls */
   struct vprof_frontend_split split;

   struct vprof_cursor commands; /* the caller's, on the host's lane if samples are wanted */
   struct vprof_record command;  /* the last that began before the host's current sample */
};

/* All but `commands` must be zeros. */
void vprof_cpu_walk_init(struct vprof_cpu_walk *walk, const struct vprof_recorded_context *context,
                         const struct vprof_visitor *visitor);
void vprof_cpu_walk_finish(struct vprof_cpu_walk *walk);

/* Takes each record of the lane that is walked, before the meter does. */
void vprof_cpu_walk_read(struct vprof_cpu_walk *walk, const struct vprof_record *record,
                         uint64_t frame);
/* Sets what samples say of a frame. */
void vprof_cpu_walk_end_frame(struct vprof_cpu_walk *walk, struct vprof_frame *frame);

#endif
