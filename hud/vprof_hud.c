/* SPDX-License-Identifier: MIT */

/* Keeps Mesa's HUD apart from the program.
 *
 * The HUD draws with the program's own context. All that it does is recorded
 * as one call, so that its draws, uploads and query waits are never counted.
 * It passes through none of the guest's stubs, and the host's are switched off for it.
 */

#include "gallium/core/vprof_call.h"
#include "gallium/vprof_hooks.h"
#include "vprof_hud_counters.h"

struct vprof_context *
vprof_hud_enter(struct pipe_context *pipe)
{
   struct vprof_context *ctx = pipe ? pipe->vprof : NULL;

   if (ctx && ctx->hud)
      vprof_hud_visit(ctx->hud);
   if (ctx)
      vprof_stub_host_set(ctx, 0);
   return ctx && vprof_call_begin(ctx, VPROF_FUNCTION_hud) ? ctx : NULL;
}

void
vprof_hud_leave(struct vprof_context **ctx)
{
   if (*ctx)
      vprof_call_end(*ctx);
}
