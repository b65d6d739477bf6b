/* SPDX-License-Identifier: MIT */

#include "replay_parts.h"

void
vprof_passes_assign(struct vprof_passes *passes, struct vprof_call *call)
{
   enum vprof_kind kind = call->kind == VPROF_KIND_CLEAR ? VPROF_KIND_DRAW : call->kind;

   if (kind != VPROF_KIND_DRAW && kind != VPROF_KIND_DISPATCH && kind != VPROF_KIND_BLIT) {
      call->pass = 0;
      call->target = NULL;
      return;
   }

   passes->count += !passes->open || passes->kind != kind;
   passes->open = true;
   passes->kind = kind;
   call->pass = passes->count;
   if (kind != VPROF_KIND_DRAW)
      call->target = kind == VPROF_KIND_BLIT ? "blits and copies" : "compute";
}

static struct vprof_counts
counts_of(const struct vprof_joined *joined)
{
   const struct vprof_counters_record *record = &joined->counters;
   uint64_t known = joined->counted_draws >= joined->draws ? record->known : 0;

   return (struct vprof_counts){
      known & VPROF_COUNTER_VERTICES ? record->vertices : VPROF_NONE,
      known & VPROF_COUNTER_PRIMITIVES ? record->primitives : VPROF_NONE,
      known & VPROF_COUNTER_PIXELS ? record->pixels : VPROF_NONE,
   };
}

void
vprof_call_set_host(struct vprof_call *call, const struct vprof_joined *joined)
{
   bool sampled = joined->valid_samples && !joined->invalid_samples;

   call->host = joined->cost;
   call->host_ns = joined->lost ? VPROF_NONE : vprof_host_cost_cpu_ns(&joined->cost);
   call->pass_gpu_ns = sampled ? joined->gpu_ns : VPROF_NONE;
   call->gpu_ns = vprof_context_times_draws(call->context) ? call->pass_gpu_ns : VPROF_NONE;
   call->gpu_start = joined->gpu_start;
   call->sample_lost = joined->invalid_samples;
   call->counts = counts_of(joined);
}

uint64_t
vprof_joined_gpu_ns(const struct vprof_joined *joined, bool settled)
{
   bool whole = settled && !joined->lost && !joined->invalid_samples &&
                (joined->valid_samples || !joined->draws);

   return whole ? joined->gpu_ns : VPROF_NONE;
}

void
vprof_frame_set_host(struct vprof_frame *frame, const struct vprof_joined *joined, bool gpu_settled)
{
   frame->host = joined->cost;
   vprof_host_cost_add(&frame->host, &joined->queued);
   frame->host_ns = joined->lost ? VPROF_NONE : vprof_host_cost_cpu_ns(&frame->host);
   frame->links = joined->lost ? VPROF_NONE : joined->links;
   frame->gpu_ns =
      vprof_joined_gpu_ns(joined, gpu_settled && frame->context->timing != VPROF_TIMING_OFF);
   frame->counts = counts_of(joined);
}
