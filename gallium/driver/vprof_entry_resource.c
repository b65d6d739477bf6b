/* SPDX-License-Identifier: MIT */

/* The hooks on making, destroying and copying resources. */

#include "vprof_entry_points.h"

#include "pipe/p_screen.h"

#include "gallium/core/vprof_scope.h"
#include "vprof_context.h"

/* A resource that is made within this many frames of another's end could have been that one. */
#define CHURN_FRAMES 2

/* The size is left out, since a texture that is made again at each new size is churn too. */
static struct vprof_churn *
churn_of(struct vprof_context *ctx, const struct pipe_resource *resource)
{
   uint64_t kind =
      (uint64_t)resource->bind << 32 | (uint64_t)resource->format << 8 | resource->target;
   uint64_t frame = ctx->tracer.frame.record.number;
   struct vprof_churn *churn =
      &ctx->clues.churn[(kind * UINT64_C(0x9e3779b97f4a7c15) >> 32) % VPROF_CHURN_KINDS];

   if (churn->kind != kind || frame - churn->frame > CHURN_FRAMES)
      *churn = (struct vprof_churn){kind, frame, 0};
   return churn;
}

static const char *
maker_of(const struct vprof_context *ctx, const struct pipe_resource *template)
{
   const struct vprof_tracer *active = vprof_thread.active;

   if (active && vprof_kind_is_ours(vprof_function_kind(active->call.function)))
      return "the HUD or virglprof";
   if (template->bind & (PIPE_BIND_DISPLAY_TARGET | PIPE_BIND_SCANOUT) || vprof_thread.swap_depth)
      return "the window system";

   switch (ctx ? vprof_slow_path_current(&ctx->tracer.slow) : VPROF_SLOW_NONE) {
   case VPROF_SLOW_CLIENT_ARRAYS:
      return "Mesa, for client arrays or glBegin";
   case VPROF_SLOW_PRIMITIVE_CONVERSION:
      return "Mesa, for converted vertices or indices";
   case VPROF_SLOW_SOFTWARE_FALLBACK:
      return "Mesa, for glBitmap or glDrawPixels";
   default:
      break;
   }
   if (template->bind & PIPE_BIND_CUSTOM)
      return "the driver, for a query";
   if (active && active->call.function != VPROF_FUNCTION_resource_create)
      return "the driver";
   return template->target == PIPE_BUFFER && !vprof_scope_gl_call(vprof_thread.scope)
             ? "Mesa"
             : "the program";
}

void
vprof_entry_resource_made(struct vprof_context *ctx, const struct pipe_resource *resource,
                          bool timed)
{
   struct vprof_resource *entry = vprof_resource_of(resource);

   if (!entry)
      return;
   entry->maker = maker_of(ctx, resource);
   if (!ctx || ctx->tracer.level == VPROF_LEVEL_OFF)
      return;

   vprof_resource_note_made(&ctx->tracer, resource, entry);
   if (!timed)
      return;

   struct vprof_churn *churn = churn_of(ctx, resource);
   vprof_resource_note_use(&ctx->tracer, resource, entry);
   if (churn->count) {
      churn->count--;
      entry->was_remade = true;
      vprof_fix_applies(&ctx->stubs, VPROF_FIX_RESOURCE_CHURN);
      vprof_slow_path_mark(
         &ctx->tracer,
         &(struct vprof_slow_use){VPROF_SLOW_RESOURCE_CHURN,
                                  .detail = {"Each is made soon after one like it was deleted"}});
   }
}

void
vprof_entry_resource_destroy(struct vprof_context *ctx, const struct pipe_screen *driver,
                             struct pipe_resource *resource)
{
   struct vprof_tracer *tracer = ctx && ctx->tracer.level != VPROF_LEVEL_OFF ? &ctx->tracer : NULL;

   if (tracer && vprof_fix_keep(&ctx->stubs, resource))
      return;

   const struct vprof_resource *entry = tracer ? vprof_resource_of(resource) : NULL;
   bool churns = entry && entry->was_remade && tracer->armed &&
                 vprof_slow_path_enter(
                    tracer, &(struct vprof_slow_use){VPROF_SLOW_RESOURCE_CHURN, .continues = true});
   uint64_t id = vprof_resource_forget(resource);

   if (tracer) {
      struct vprof_churn *churn = churn_of(ctx, resource);

      churn->count++;
      churn->frame = tracer->frame.record.number;
      vprof_resource_note_freed(tracer, id);
   }
   driver->resource_destroy(resource->screen, resource);
   if (churns)
      vprof_slow_path_leave(tracer);
}

static bool
begin_copy(struct vprof_context *ctx, enum vprof_function_id function,
           const struct pipe_resource *to, unsigned level)
{
   ctx->ends.work++;
   vprof_resource_written(ctx, to, level);
   return vprof_call_begin(&ctx->tracer, function);
}

void
vprof_entry_blit(struct pipe_context *pipe, const struct pipe_blit_info *info)
{
   struct vprof_context *ctx = vprof_context(pipe);

   if (vprof_slow_path_current(&ctx->tracer.slow) == VPROF_SLOW_MIPMAPS_EACH_FRAME &&
       vprof_fix_applies(&ctx->stubs, VPROF_FIX_MIPMAPS_EACH_FRAME))
      return;

   bool makes_mipmap =
      info->src.resource == info->dst.resource && info->dst.level == info->src.level + 1;
   bool timed = begin_copy(ctx, VPROF_FUNCTION_blit, makes_mipmap ? NULL : info->dst.resource,
                           info->dst.level);
   if (ctx->tracer.gpu_timer && info->src.resource->nr_samples > 1)
      vprof_gpu_timer_note_resolve(ctx->tracer.gpu_timer);
   ctx->real.blit(pipe, info);
   if (timed)
      vprof_call_end(&ctx->tracer);
}

void
vprof_entry_resource_copy_region(struct pipe_context *pipe, struct pipe_resource *to,
                                 unsigned level, unsigned x, unsigned y, unsigned z,
                                 struct pipe_resource *from, unsigned from_level,
                                 const struct pipe_box *box)
{
   struct vprof_context *ctx = vprof_context(pipe);
   bool timed = begin_copy(ctx, VPROF_FUNCTION_resource_copy_region, to, level);

   ctx->real.resource_copy_region(pipe, to, level, x, y, z, from, from_level, box);
   if (timed)
      vprof_call_end(&ctx->tracer);
}

void
vprof_entry_clear_texture(struct pipe_context *pipe, struct pipe_resource *texture, unsigned level,
                          const struct pipe_box *box, const void *data)
{
   struct vprof_context *ctx = vprof_context(pipe);
   bool timed = begin_copy(ctx, VPROF_FUNCTION_clear_texture, texture, level);

   ctx->real.clear_texture(pipe, texture, level, box, data);
   if (timed)
      vprof_call_end(&ctx->tracer);
}
