/* SPDX-License-Identifier: MIT */

#include "passes.h"

#include "util/intern.h"

static const char *
common_group(const char *a, const char *b)
{
   size_t shared = 0;

   if (!a || !b)
      return NULL;
   for (size_t i = 0;; i++) {
      if ((!a[i] || a[i] == '/') && (!b[i] || b[i] == '/'))
         shared = i;
      if (!a[i] || a[i] != b[i])
         break;
   }
   if (!a[shared])
      return a;
   return shared ? vprof_intern(a, shared) : NULL;
}

void
vprof_pass_builder_flush(struct vprof_pass_builder *builder)
{
   if (!builder->number)
      return;

   /* Part of a pass's time is not its time. */
   if (builder->sample_lost || !builder->ends_sampled)
      builder->pass.totals.gpu_ns = VPROF_NONE;
   builder->visit(builder->data, &builder->pass);
   builder->number = 0;
}

static void
open_pass(struct vprof_pass_builder *builder, const struct vprof_call *call)
{
   bool same_frame = builder->pass.context == call->context && builder->pass.frame == call->frame;

   builder->number = call->pass;
   builder->sample_lost = false;
   builder->last_group = call->group;
   builder->pass = (struct vprof_pass){
      .context = call->context,
      .frame = call->frame,
      .index = same_frame ? builder->pass.index + 1 : 0,
      .target = call->target,
      .group = call->group,
      .totals = VPROF_NO_TOTALS,
   };
}

void
vprof_pass_builder_add(struct vprof_pass_builder *builder, const struct vprof_call *call)
{
   if (!call->pass)
      return;
   if (call->pass != builder->number) {
      vprof_pass_builder_flush(builder);
      open_pass(builder, call);
   }

   /* A clear often comes before the group that its pass is known by. */
   if (!builder->pass.totals.draws && call->draws)
      builder->pass.group = call->group;
   else if (call->group != builder->last_group)
      builder->pass.group = common_group(builder->pass.group, call->group);
   builder->last_group = call->group;

   struct vprof_totals totals = vprof_totals_of(call);
   totals.gpu_ns = call->pass_gpu_ns;
   vprof_totals_add(&builder->pass.totals, &totals);
   builder->sample_lost |= call->sample_lost;
   if (call->host.gl_driver_ns || call->host.blocked_ns || call->host.estimated_ns ||
       call->host_ns == VPROF_NONE)
      builder->ends_sampled = call->pass_gpu_ns != VPROF_NONE;
}
