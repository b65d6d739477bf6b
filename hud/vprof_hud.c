/* SPDX-License-Identifier: MIT */

/* Keeps Mesa's HUD apart from the program.
 *
 * The HUD draws with the program's own context. All that it does is recorded
 * as one call, so that its draws, uploads and query waits are never counted.
 * It passes through none of the guest's stubs, and the host's are switched off for it.
 */

#include "gallium/driver/vprof_context.h"

struct vprof_tracer *
vprof_hud_enter(struct pipe_context *pipe)
{
   struct vprof_context *ctx = pipe ? vprof_context(pipe) : NULL;

   if (!ctx)
      return NULL;
   vprof_stub_host_set(&ctx->stubs, 0);
   return vprof_call_begin(&ctx->tracer, VPROF_FUNCTION_hud) ? &ctx->tracer : NULL;
}

void
vprof_hud_leave(struct vprof_tracer **tracer)
{
   if (*tracer)
      vprof_call_end(*tracer);
}

/* With GALLIUM_HUD_SHARE one context may render while another swaps. Its turn is then its frame. */
void
vprof_hook_hud_record(struct pipe_context *pipe)
{
   struct vprof_context *ctx = vprof_context(pipe);

   if (!vprof_settings()->hud)
      return;
   if (ctx->ends.frame_at_hud == ctx->tracer.frame.record.number) {
      pipe->flush(pipe, NULL, 0);
      vprof_frame_boundary(ctx, VPROF_FRAME_ON_SWAP);
   }
   ctx->ends.frame_at_hud = ctx->tracer.frame.record.number;
}
