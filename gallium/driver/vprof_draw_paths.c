/* SPDX-License-Identifier: MIT */

/* What a draw's record says of it, and the slow paths of flushes, fences and queries. */

#include "vprof_context.h"

#include "main/mtypes.h"

/* A frame with fewer has no switches to spare, so its draws' textures are not looked at. */
#define MANY_TARGET_CHANGES 3

static bool
reads_target(const struct gl_context *gl)
{
   for (int unit = 0; unit <= gl->Texture._MaxEnabledTexImageUnit; unit++) {
      const struct gl_texture_object *texture = gl->Texture.Unit[unit]._Current;

      if (texture && texture->_RenderToTexture)
         return true;
   }
   return false;
}

void
vprof_draw_paths_mark(struct vprof_context *ctx, const struct pipe_draw_info *info, bool indirect,
                      unsigned vertices)
{
   uint32_t *flags = &ctx->tracer.call.flags;

   if (indirect || (uint64_t)vertices * info->instance_count > VPROF_SMALL_DRAW_VERTICES)
      *flags |= VPROF_CALL_LARGE;
   if (ctx->gl->Color.BlendEnabled)
      *flags |= VPROF_CALL_BLENDED;
   if (unlikely(ctx->clues.frame.target_changes >= MANY_TARGET_CHANGES) && reads_target(ctx->gl))
      *flags |= VPROF_CALL_READS_TARGET;

   /* The host sets them as it draws. */
   if (unlikely(ctx->clues.sent_large_uniforms) && !(*flags & VPROF_CALL_LARGE))
      vprof_slow_path_mark(
         &ctx->tracer, &(struct vprof_slow_use){VPROF_SLOW_LARGE_UNIFORM_BLOCK, .continues = true});
   ctx->clues.sent_large_uniforms = false;
}

/* Without a swap, such a call may be all that shows or paces a frame. */
static bool
is_spare(const struct vprof_context *ctx)
{
   return ctx->ends.swaps && !vprof_thread.swap_depth &&
          (vprof_desired_state_frame_on() == VPROF_FRAME_ON_AUTO ||
           vprof_desired_state_frame_on() == VPROF_FRAME_ON_SWAP);
}

bool
vprof_flush_is_dropped(struct vprof_context *ctx)
{
   const struct vprof_scope *scope = vprof_thread.scope;

   if (!scope || !ctx->tracer.armed || !ctx->desired.experiment || !is_spare(ctx) ||
       !vprof_tagger_has_unsent(&ctx->tracer.tagger))
      return false;
   if (scope->activity == VPROF_ACTIVITY_FINISH)
      return !ctx->clues.maps_unsynchronized && vprof_fix_applies(&ctx->stubs, VPROF_FIX_FINISH);
   return scope->activity == VPROF_ACTIVITY_FLUSH && ctx->clues.frame.flushes &&
          vprof_fix_applies(&ctx->stubs, VPROF_FIX_FREQUENT_FLUSH);
}

static bool
is_of_this_frame(const struct vprof_frame_clues *frame, const struct pipe_fence_handle *fence)
{
   for (unsigned i = 0; i < VPROF_RECENT_FENCES; i++) {
      if (frame->recent_fences[i] == fence)
         return true;
   }
   return false;
}

static struct vprof_slow_use
of_flush(struct vprof_context *ctx, const struct pipe_fence_handle *fence)
{
   const struct vprof_current_call *call = &ctx->tracer.call;
   struct vprof_frame_clues *frame = &ctx->clues.frame;
   bool is_gl_flush = vprof_call_activity(call) == VPROF_ACTIVITY_FLUSH;

   if (!call->submitted || !(is_gl_flush || (fence && !call->scope)))
      return VPROF_NO_USE;
   if (fence)
      frame->recent_fences[frame->fences++ % VPROF_RECENT_FENCES] = fence;
   /* One in a frame lets the host begin early. */
   return (struct vprof_slow_use){frame->flushes++ ? VPROF_SLOW_FREQUENT_FLUSH : VPROF_SLOW_NONE,
                                  .detail = {is_gl_flush ? "It is glFlush" : "It is glFenceSync"}};
}

static struct vprof_slow_use
choose(struct vprof_context *ctx, const struct pipe_fence_handle *fence, bool signalled)
{
   const struct vprof_current_call *call = &ctx->tracer.call;
   struct vprof_frame_clues *frame = &ctx->clues.frame;

   if (call->function == VPROF_FUNCTION_get_query_result) {
      frame->flushed_for_query |= call->submitted;
      return (struct vprof_slow_use){frame->flushed_for_query ? VPROF_SLOW_QUERY_WAIT
                                                              : VPROF_SLOW_NONE,
                                     .continues = !call->submitted};
   }
   if (vprof_thread.swap_depth || call->reason == VPROF_REASON_SWAP)
      return VPROF_NO_USE;
   if (vprof_call_activity(call) == VPROF_ACTIVITY_FINISH)
      return (struct vprof_slow_use){
         VPROF_SLOW_FINISH, call->function == VPROF_FUNCTION_flush,
         .detail = {"It is glFinish", ctx->clues.maps_unsynchronized
                                         ? ", and may guard an unsynchronized map"
                                         : NULL}};
   if (call->function == VPROF_FUNCTION_flush)
      return of_flush(ctx, fence);
   return (struct vprof_slow_use){
      call->wait_ns && is_of_this_frame(frame, fence) ? VPROF_SLOW_FINISH : VPROF_SLOW_NONE,
      .continues = !signalled, .detail = {"It is a wait for a fence of the same frame"}};
}

void
vprof_wait_paths_mark(struct vprof_context *ctx, const struct pipe_fence_handle *fence,
                      bool signalled)
{
   struct vprof_slow_use use = choose(ctx, fence, signalled);

   vprof_slow_path_mark(&ctx->tracer, &use);
}
