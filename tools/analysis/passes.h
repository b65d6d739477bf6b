/* SPDX-License-Identifier: MIT */

/* Gathers consecutive calls into the passes that they make up. */

#ifndef VPROF_PASSES_H
#define VPROF_PASSES_H

#include "tally.h"

struct vprof_pass {
   const struct vprof_recorded_context *context;
   uint64_t frame;
   uint64_t index; /* in the frame */
   const char *target;
   const char *group; /* the innermost that all its draws are in */
   struct vprof_totals totals;
};

struct vprof_pass_builder {
   void (*visit)(void *data, const struct vprof_pass *pass);
   void *data;

   uint64_t number; /* of the open pass, or 0 */
   struct vprof_pass pass;
   const char *last_group;
   bool sample_lost;
   bool ends_sampled;
};

void vprof_pass_builder_add(struct vprof_pass_builder *builder, const struct vprof_call *call);
/* Ends the open pass, if there is one. */
void vprof_pass_builder_flush(struct vprof_pass_builder *builder);

#endif
