/* SPDX-License-Identifier: MIT */

#include "vprof_contents.h"

#include "cso_cache/cso_context.h"
#include "main/context.h"
#include "state_tracker/st_cb_bitmap.h"
#include "state_tracker/st_context.h"
#include "util/u_draw.h"

#include "common/base/vprof_log.h"
#include "gallium/core/vprof_call.h"
#include "gallium/vprof_hooks.h"
#include "vprof_store.h"

void
vprof_contents_set(struct vprof_context *ctx, uint32_t chosen)
{
   struct vprof_contents *contents = &ctx->contents;

   if (chosen && !contents->store) {
      contents->store = vprof_store_create(ctx->session.recording, ctx->session.id);
      if (!contents->store)
         VPROF_WARN_ONCE("out of memory; no contents are captured");
   } else if (!chosen && contents->store) {
      vprof_store_destroy(contents->store);
      *contents = (struct vprof_contents){0};
   }
   contents->chosen = contents->store ? chosen : 0;
}

/* Returns true if the content is to be taken now, and then vprof_call_end() must follow. */
static bool
begin(struct vprof_context *ctx, uint32_t content)
{
   if (!(ctx->contents.chosen & content) || !vprof_call_begin(ctx, VPROF_FUNCTION_contents))
      return false;
   ctx->contents.taken |= ctx->contents.chosen & content;
   return true;
}

/* Both are stored plus one. */
static struct vprof_item_record
item_at(const struct vprof_context *ctx, enum vprof_item_kind kind, uint64_t call)
{
   return (struct vprof_item_record){
      .kind = kind, .frame = ctx->frame.record.number + 1, .call = call};
}

void
vprof_hook_swap(struct vprof_context *ctx, struct pipe_resource *window)
{
   if (!(ctx->contents.chosen & VPROF_CONTENT_SWAP_IMAGE) || !window)
      return;

   /* Mesa may still hold back some of the frame's drawing. */
   FLUSH_VERTICES(ctx->gl, 0, 0);
   st_flush_bitmap_cache(ctx->gl->st);
   if (begin(ctx, VPROF_CONTENT_SWAP_IMAGE)) {
      vprof_images_take_window(ctx, item_at(ctx, VPROF_ITEM_SWAP_IMAGE, 0), window);
      vprof_call_end(ctx);
   }
}

void
vprof_contents_end_frame(struct vprof_context *ctx)
{
   struct vprof_contents *contents = &ctx->contents;

   /* A frame that no swap ends has its image where it was drawn. */
   if (!(contents->taken & VPROF_CONTENT_SWAP_IMAGE) && ctx->gl->DrawBuffer &&
       begin(ctx, VPROF_CONTENT_SWAP_IMAGE)) {
      vprof_images_take_framebuffer(ctx, item_at(ctx, VPROF_ITEM_SWAP_IMAGE, 0),
                                    ctx->gl->DrawBuffer);
      vprof_call_end(ctx);
   }

   if (contents->taken)
      vprof_note_slowed(ctx->stream, (struct vprof_slowed_record){contents->taken});
   contents->taken = 0;
   vprof_store_commit(contents->store);
}

void
vprof_contents_drawn(struct vprof_context *ctx)
{
   uint64_t draw = ctx->contents.last_draw = ctx->calls;

   if (begin(ctx, VPROF_CONTENT_DRAW_IMAGE)) {
      vprof_images_take_framebuffer(ctx, item_at(ctx, VPROF_ITEM_DRAW_IMAGE, draw),
                                    ctx->gl->DrawBuffer);
      vprof_call_end(ctx);
   }
}

static void
take_vertices(struct vprof_context *ctx, const struct pipe_draw_info *info,
              const struct pipe_draw_indirect_info *indirect,
              const struct pipe_draw_start_count_bias *range)
{
   struct vprof_item_record item = item_at(ctx, VPROF_ITEM_ATTRIBUTE, ctx->contents.last_draw);
   unsigned count = 0;

   if (!indirect) {
      vprof_vertices_take(ctx, item, info, range);
   } else if (indirect->buffer) {
      struct u_indirect_params *draws = util_draw_indirect_read(ctx->pipe, info, indirect, &count);
      for (unsigned i = 0; draws && i < count; i++)
         vprof_vertices_take(ctx, item, &draws[i].info, &draws[i].draw);
      free(draws);
   } else {
      /* Only the GPU knows how many vertices transform feedback gave. */
      vprof_store_put(ctx->contents.store, item, "vertices", NULL, 0);
   }
}

/* Here, and not in the driver's table: by then Mesa has converted and moved the vertices. */
void
vprof_contents_draw(struct vprof_context *ctx, const struct pipe_draw_info *info, unsigned drawid,
                    const struct pipe_draw_indirect_info *indirect,
                    const struct pipe_draw_start_count_bias *draws, unsigned count)
{
   struct vprof_contents *contents = &ctx->contents;
   struct pipe_draw_info one = *info;

   vprof_draw_lend_indices(&one);
   for (unsigned i = 0; i < count; i++) {
      contents->last_draw = 0;
      cso_draw_vbo(ctx->gl->st->cso_context, &one, drawid + (info->increment_draw_id ? i : 0),
                   indirect, &draws[i], 1);
      if (!contents->last_draw || !begin(ctx, VPROF_CONTENTS_OF_DRAWS))
         continue;

      if (contents->chosen & VPROF_CONTENT_UNIFORMS)
         vprof_uniforms_take(ctx, item_at(ctx, VPROF_ITEM_UNIFORMS, contents->last_draw));
      if (contents->chosen & VPROF_CONTENT_VERTICES)
         take_vertices(ctx, &one, indirect, &draws[i]);
      vprof_call_end(ctx);
   }
}

void
vprof_hook_upload(struct vprof_context *ctx, const struct gl_texture_image *image, int x, int y,
                  int z, int width, int height, int depth)
{
   if (ctx->contents.chosen & VPROF_CONTENT_TEXTURES) {
      ctx->contents.image = image;
      ctx->contents.calls_before = ctx->calls;
      u_box_3d(x, y, z, width, height, depth, &ctx->contents.region);
   }
}

/* It is read back from the texture, which spares knowing every way in which GL can supply one. */
void
vprof_contents_uploaded(struct vprof_context *ctx)
{
   struct vprof_contents *contents = &ctx->contents;
   const struct gl_texture_image *image = contents->image;
   uint64_t call = ctx->calls > contents->calls_before ? ctx->calls : 0;

   contents->image = NULL;
   if (image && begin(ctx, VPROF_CONTENT_TEXTURES)) {
      vprof_images_take_texture(ctx, item_at(ctx, VPROF_ITEM_TEXTURE, call), image,
                                contents->region);
      vprof_call_end(ctx);
   }
}
