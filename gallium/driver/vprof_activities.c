/* SPDX-License-Identifier: MIT */

/* The hooks at either end of a stretch that the patches mark. */

#include "gallium/core/vprof_scope.h"
#include "vprof_context.h"

static bool
is_transfer(const struct vprof_scope *scope)
{
   return !scope->outer && vprof_scope_cause(scope) != VPROF_CAUSE_NONE;
}

/* Mesa also reads for itself, inside a draw or to take contents. */
static bool
is_readback(struct vprof_frame_ends *ends, const struct vprof_scope *scope)
{
   if (scope->activity != VPROF_ACTIVITY_MAP_BUFFER)
      return is_transfer(scope) && vprof_scope_cause(scope) == VPROF_CAUSE_READBACK &&
             vprof_scope_is_gl_call(scope) && !vprof_thread.active;

   bool reads = ends->maps_to_read && !vprof_thread.active;
   ends->maps_to_read = false;
   return reads;
}

void
vprof_scope_enter(struct vprof_scope *scope)
{
   struct vprof_context *ctx = (struct vprof_context *)scope->context;

   scope->activity = vprof_replay_attribute(&ctx->tracer.labels.replay, ctx->gl, scope->activity);
   scope->outer = vprof_thread.scope;
   vprof_thread.scope = scope;

   if (is_transfer(scope))
      ctx->ends.work_before_transfer = ctx->ends.work;
   if (scope->activity == VPROF_ACTIVITY_QUAD_CLEAR || scope->activity == VPROF_ACTIVITY_QUAD_COPY)
      vprof_stub_host_set(&ctx->stubs, 0);
}

void
vprof_scope_leave(struct vprof_scope *scope)
{
   struct vprof_context *ctx = (struct vprof_context *)scope->context;

   vprof_thread.scope = scope->outer;
   if (is_transfer(scope)) {
      ctx->ends.work = ctx->ends.work_before_transfer;
      ctx->clues.conversion.path = VPROF_SLOW_NONE;
   }
   if (scope->activity == VPROF_ACTIVITY_FLUSH)
      vprof_frame_boundary(ctx, VPROF_FRAME_ON_FLUSH);
   else if (scope->activity == VPROF_ACTIVITY_FINISH)
      vprof_frame_boundary(ctx, VPROF_FRAME_ON_FINISH);
   else if (scope->activity == VPROF_ACTIVITY_TEX_IMAGE)
      vprof_contents_end_upload(&ctx->contents);
   else if (is_readback(&ctx->ends, scope))
      vprof_frame_boundary(ctx, VPROF_FRAME_ON_READBACK);
}

static void
step_swap_depth(int step)
{
   struct vprof_thread *thread = &vprof_thread;
   const struct vprof_context *ctx = vprof_bound_context;

   if (ctx && ctx->tracer.level != VPROF_LEVEL_OFF && !thread->active)
      vprof_thread_end_gap(thread, vprof_thread_now(thread));
   thread->swap_depth += step;
}

struct vprof_swap
vprof_swap_enter(bool swaps)
{
   struct vprof_context *ctx = swaps ? vprof_context_current() : NULL;

   step_swap_depth(1);
   return (struct vprof_swap){ctx, ctx ? ctx->ends.swaps : 0};
}

/* The swap of a pbuffer never reaches the driver. */
void
vprof_swap_leave(const struct vprof_swap *swap)
{
   step_swap_depth(-1);
   if (swap->context && swap->context == vprof_bound_context &&
       swap->context->ends.swaps == swap->swaps_before)
      vprof_frame_off_screen_swap(swap->context);
}
