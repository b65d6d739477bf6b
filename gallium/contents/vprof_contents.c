/* SPDX-License-Identifier: MIT */

#include "vprof_contents.h"

#include "cso_cache/cso_context.h"
#include "main/context.h"
#include "state_tracker/st_cb_bitmap.h"
#include "state_tracker/st_context.h"
#include "util/u_draw.h"

#include "common/base/vprof_log.h"
#include "vprof_store.h"

void
vprof_contents_choose(struct vprof_contents *contents, uint32_t chosen,
                      struct vprof_recording *recording, uint64_t stream)
{
   if (chosen && !contents->store) {
      contents->store = vprof_store_create(recording, stream);
      if (!contents->store)
         VPROF_WARN_ONCE("out of memory; no contents are captured");
   } else if (!chosen && contents->store) {
      vprof_store_destroy(contents->store);
      contents->store = NULL;
      contents->image = NULL;
      contents->taken = 0;
   }
   contents->chosen = contents->store ? chosen : 0;
}

/* Returns true if the content is to be taken now, and then vprof_call_end() must follow. */
static bool
begin(struct vprof_contents *contents, uint32_t content)
{
   if (!(contents->chosen & content) ||
       !vprof_call_begin(contents->tracer, VPROF_FUNCTION_contents))
      return false;
   contents->taken |= contents->chosen & content;
   return true;
}

/* Both are stored plus one. */
static struct vprof_item_record
item_at(const struct vprof_contents *contents, enum vprof_item_kind kind, uint64_t call)
{
   return (struct vprof_item_record){
      .kind = kind, .frame = contents->tracer->frame.record.number + 1, .call = call};
}

void
vprof_contents_swap(struct vprof_contents *contents, struct pipe_resource *window)
{
   if (!(contents->chosen & VPROF_CONTENT_SWAP_IMAGE) || !window)
      return;

   /* Mesa may still hold back some of the frame's drawing. */
   FLUSH_VERTICES(contents->gl, 0, 0);
   st_flush_bitmap_cache(contents->gl->st);
   if (begin(contents, VPROF_CONTENT_SWAP_IMAGE)) {
      vprof_images_take_window(contents, item_at(contents, VPROF_ITEM_SWAP_IMAGE, 0), window);
      vprof_call_end(contents->tracer);
   }
}

void
vprof_contents_end_frame(struct vprof_contents *contents)
{
   /* A frame that no swap ends has its image where it was drawn. */
   if (!(contents->taken & VPROF_CONTENT_SWAP_IMAGE) && contents->gl->DrawBuffer &&
       begin(contents, VPROF_CONTENT_SWAP_IMAGE)) {
      vprof_images_take_framebuffer(contents, item_at(contents, VPROF_ITEM_SWAP_IMAGE, 0),
                                    contents->gl->DrawBuffer);
      vprof_call_end(contents->tracer);
   }

   if (contents->taken)
      vprof_note_slowed(vprof_tracer_stream(contents->tracer),
                        (struct vprof_slowed_record){contents->taken});
   contents->taken = 0;
   vprof_store_commit(contents->store);
}

void
vprof_contents_drawn(struct vprof_contents *contents)
{
   uint64_t draw = contents->last_draw = contents->tracer->calls;

   if (begin(contents, VPROF_CONTENT_DRAW_IMAGE)) {
      vprof_images_take_framebuffer(contents, item_at(contents, VPROF_ITEM_DRAW_IMAGE, draw),
                                    contents->gl->DrawBuffer);
      vprof_call_end(contents->tracer);
   }
}

static void
take_vertices(struct vprof_contents *contents, const struct pipe_draw_info *info,
              const struct pipe_draw_indirect_info *indirect,
              const struct pipe_draw_start_count_bias *range)
{
   struct vprof_item_record item = item_at(contents, VPROF_ITEM_ATTRIBUTE, contents->last_draw);
   unsigned count = 0;

   if (!indirect) {
      vprof_vertices_take(contents, item, info, range);
   } else if (indirect->buffer) {
      struct u_indirect_params *draws =
         util_draw_indirect_read(contents->pipe, info, indirect, &count);
      for (unsigned i = 0; draws && i < count; i++)
         vprof_vertices_take(contents, item, &draws[i].info, &draws[i].draw);
      free(draws);
   } else {
      /* Only the GPU knows how many vertices transform feedback gave. */
      vprof_store_put(contents->store, item, "vertices", NULL, 0);
   }
}

/* Here, and not in the driver's table: by then Mesa has converted and moved the vertices. */
bool
vprof_contents_draw(struct vprof_contents *contents, const struct pipe_draw_info *info,
                    unsigned drawid, const struct pipe_draw_indirect_info *indirect,
                    const struct pipe_draw_start_count_bias *draws, unsigned count)
{
   if (!(contents->chosen & VPROF_CONTENTS_OF_DRAWS))
      return false;

   struct pipe_draw_info one = *info;
   vprof_draw_lend_indices(&one);
   for (unsigned i = 0; i < count; i++) {
      contents->last_draw = 0;
      cso_draw_vbo(contents->gl->st->cso_context, &one, drawid + (info->increment_draw_id ? i : 0),
                   indirect, &draws[i], 1);
      if (!contents->last_draw || !begin(contents, VPROF_CONTENTS_OF_DRAWS))
         continue;

      if (contents->chosen & VPROF_CONTENT_UNIFORMS)
         vprof_uniforms_take(contents, item_at(contents, VPROF_ITEM_UNIFORMS, contents->last_draw));
      if (contents->chosen & VPROF_CONTENT_VERTICES)
         take_vertices(contents, &one, indirect, &draws[i]);
      vprof_call_end(contents->tracer);
   }
   return true;
}

void
vprof_contents_begin_upload(struct vprof_contents *contents, const struct gl_texture_image *image,
                            struct pipe_box region)
{
   if (contents->chosen & VPROF_CONTENT_TEXTURES) {
      contents->image = image;
      contents->calls_before = contents->tracer->calls;
      contents->region = region;
   }
}

/* It is read back from the texture, which spares knowing every way in which GL can supply one. */
void
vprof_contents_end_upload(struct vprof_contents *contents)
{
   const struct gl_texture_image *image = contents->image;
   uint64_t call = contents->tracer->calls > contents->calls_before ? contents->tracer->calls : 0;

   contents->image = NULL;
   if (image && begin(contents, VPROF_CONTENT_TEXTURES)) {
      vprof_images_take_texture(contents, item_at(contents, VPROF_ITEM_TEXTURE, call), image,
                                contents->region);
      vprof_call_end(contents->tracer);
   }
}
