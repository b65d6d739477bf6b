/* SPDX-License-Identifier: MIT */

/* The `lights` stub: fixed-function vertex programs are built as if no light were on.
 *
 * Setting the lights to black would leave their arithmetic in place.
 */

#include "main/mtypes.h"

#include "gallium/core/vprof_context.h"
#include "gallium/vprof_hooks.h"

bool
vprof_stub_hook_lights(struct vprof_context *ctx)
{
   /* The programs are still being chosen. With this stage fixed, the name is the other's. */
   if (!ctx->gl->Light._EnabledLights ||
       !vprof_stub_state_selects(ctx, ctx->gl->FragmentProgram._Current))
      return false;

   vprof_stub_state_saw(ctx, VPROF_STUB_LIGHTS);
   return ctx->stubs.chosen & VPROF_STUB_LIGHTS;
}
