/* SPDX-License-Identifier: MIT */

/* The `draws` stub: the program's draws end in Mesa's GL front end.
 *
 * Its state changes still go to the driver. Every draw of the program's passes
 * here, so this is also where the other stubs on a draw are called from.
 */

#include "util/u_inlines.h"

#include "gallium/core/vprof_context.h"
#include "gallium/vprof_hooks.h"

bool
vprof_stub_hook_pixels(struct vprof_context *ctx)
{
   if (vprof_stubs_apply(&ctx->stubs, VPROF_STUB_DRAWS)) {
      vprof_stub_state_saw(ctx, VPROF_SEEN_SELECTED);
      return true;
   }
   vprof_stub_host_set(ctx, ctx->stubs.active & VPROF_STUB_HOST_DRAWS);
   return false;
}

bool
vprof_stub_hook_draw(struct vprof_context *ctx, const struct pipe_draw_info *info, unsigned drawid,
                     const struct pipe_draw_indirect_info *indirect,
                     const struct pipe_draw_start_count_bias *draws, unsigned count)
{
   const struct vprof_stubs *stubs = &ctx->stubs;

   if (stubs->active & VPROF_STUB_DRAWS)
      vprof_stub_state_saw(
         ctx, VPROF_SEEN_SELECTED |
                 (stubs->draw_flags & VPROF_CALL_AMPLIFIED ? VPROF_SEEN_AMPLIFIED : 0));
   if (!vprof_stubs_apply(stubs, VPROF_STUB_DRAWS)) {
      vprof_stub_host_set(ctx, stubs->active & stubs->for_host);
      if (vprof_stubs_apply(stubs, VPROF_STUB_GEOMETRY))
         vprof_stub_geometry_draw(ctx, info, drawid, indirect, draws, count);
      else if (ctx->contents.chosen & VPROF_CONTENTS_OF_DRAWS)
         vprof_contents_draw(ctx, info, drawid, indirect, draws, count);
      else
         return false;
   }

   if (vprof_draw_gives_indices(info)) {
      struct pipe_resource *indices = info->index.resource;
      pipe_resource_reference(&indices, NULL);
   }
   return true;
}
