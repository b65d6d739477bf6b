/* SPDX-License-Identifier: MIT */

/* Hands each of Mesa's other hooks to the parts that it concerns. */

#include "util/u_inlines.h"

#include "gallium/contents/vprof_sources.h"
#include "vprof_context.h"

void
vprof_hook_buffer_begin(struct pipe_context *pipe)
{
   vprof_tagger_begin_buffer(&vprof_context(pipe)->tracer.tagger);
}

void
vprof_hook_compile(struct pipe_context *pipe, const struct gl_program *program)
{
   vprof_labels_compile(&vprof_context(pipe)->tracer.labels, program);
}

void
vprof_hook_label_changed(struct pipe_context *pipe)
{
   vprof_labels_forget_program(&vprof_context(pipe)->tracer.labels);
}

void
vprof_hook_push_group(struct pipe_context *pipe, const char *name, int length)
{
   vprof_labels_push_group(&vprof_context(pipe)->tracer.labels, name, length);
}

void
vprof_hook_pop_group(struct pipe_context *pipe)
{
   vprof_labels_pop_group(&vprof_context(pipe)->tracer.labels);
}

void
vprof_hook_link(struct pipe_context *pipe, const struct gl_shader_program *linked)
{
   struct vprof_context *ctx = vprof_context(pipe);

   vprof_sources_keep(ctx->gl, linked, ctx->started ? &ctx->info : NULL,
                      ctx->tracer.frame.record.number);
}

void
vprof_hook_upload(struct pipe_context *pipe, const struct gl_texture_image *image, int x, int y,
                  int z, int width, int height, int depth)
{
   struct pipe_box region;

   u_box_3d(x, y, z, width, height, depth, &region);
   vprof_contents_begin_upload(&vprof_context(pipe)->contents, image, region);
}

void
vprof_hook_swap(struct pipe_context *pipe, struct pipe_resource *window)
{
   vprof_contents_swap(&vprof_context(pipe)->contents, window);
   vprof_fix_note_image(&vprof_context(pipe)->stubs, window);
}

bool
vprof_hook_draw(struct pipe_context *pipe, const struct pipe_draw_info *info, unsigned drawid,
                const struct pipe_draw_indirect_info *indirect,
                const struct pipe_draw_start_count_bias *draws, unsigned count)
{
   struct vprof_context *ctx = vprof_context(pipe);
   bool done = vprof_stub_draws(&ctx->stubs) ||
               vprof_stub_geometry(&ctx->stubs, info, drawid, indirect, draws, count) ||
               vprof_contents_draw(&ctx->contents, info, drawid, indirect, draws, count);

   if (done && vprof_draw_gives_indices(info)) {
      struct pipe_resource *indices = info->index.resource;
      pipe_resource_reference(&indices, NULL);
   }
   return done;
}
