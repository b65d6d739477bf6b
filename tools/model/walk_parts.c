/* SPDX-License-Identifier: MIT */

#include "walk_parts.h"

void
vprof_passes_assign(struct vprof_passes *passes, struct vprof_call *call)
{
   enum vprof_kind kind = call->kind == VPROF_KIND_CLEAR ? VPROF_KIND_DRAW : call->kind;

   if (!vprof_kind_uses_gpu(kind)) {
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
   call->counts = vprof_joined_counts(joined);
}

const char *
vprof_context_gpu_missing(const struct vprof_recorded_context *context)
{
   if (context->apitrace)
      return context->apitrace->gpu.timed ? NULL : "off";
   if (!context->host.present)
      return "no-host";
   return context->timing == VPROF_TIMING_OFF ? "off" : NULL;
}

const char *
vprof_frame_gpu_missing(const struct vprof_frame *frame)
{
   static const char *const words[] = {
      [VPROF_GPU_GAP_UNREAD] = "unread",
      [VPROF_GPU_GAP_LOST] = "lost",
      [VPROF_GPU_GAP_REJECTED] = "rejected",
      [VPROF_GPU_GAP_MID_PASS] = "mid-pass",
   };
   const char *word = vprof_context_gpu_missing(frame->context);

   if (frame->gpu_ns != VPROF_NONE)
      return NULL;
   return word ? word : frame->thinned ? "not-kept" : words[frame->gpu_gap];
}
