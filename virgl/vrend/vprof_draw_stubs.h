/* SPDX-License-Identifier: MIT */

/* Applies the host's stubs to a draw.
 *
 * This is not an ordinary header. It works on the renderer's private
 * structures, so vrend_renderer.c includes it, once, after defining them.
 */

#ifdef HAVE_VIRGLPROF

#include "vprof_host_stubs.h"

/* Lives on the stack of vrend_draw_vbo(), and holds what must be put back as that returns. */
struct vprof_draw {
   struct vrend_sub_context *sub; /* NULL unless there is anything to do */
   struct vrend_shader_selector *fragment;
   struct pipe_draw_info info;
   bool scissored;
};

/* A guest's shader has a list of these, one for each way that it has been drawn with. */
struct vprof_fragment_stub {
   struct vprof_fragment_stub *next;
   uint32_t integer_targets;
   bool keep_alpha;
   struct vrend_shader_selector *shader; /* NULL if it cannot have one */
};

struct vprof_host_stubs **
vprof_host_stubs_of(struct vrend_context *ctx)
{
   return &ctx->sub->vprof_stubs;
}

const struct vrend_resource *
vprof_host_target_of(const struct vrend_context *ctx, unsigned *level)
{
   const struct vrend_surface *surface = ctx->sub->surf[0] ? ctx->sub->surf[0] : ctx->sub->zsurf;

   *level = surface ? surface->level : 0;
   return surface ? surface->texture : NULL;
}

void
vprof_host_hook_shader_destroy(struct vrend_shader_selector *shader)
{
   for (struct vprof_fragment_stub *stub; (stub = shader->vprof_stubs);) {
      shader->vprof_stubs = stub->next;
      vrend_shader_state_reference(&stub->shader, NULL);
      free(stub);
   }
}

static uint32_t
vprof_integer_targets(const struct vrend_sub_context *sub)
{
   uint32_t targets = 0;

   for (int i = 0; i < sub->nr_cbufs; i++) {
      if (sub->surf[i] && util_format_is_pure_integer(sub->surf[i]->format))
         targets |= 1u << i;
   }
   return targets;
}

static struct vrend_shader_selector *
vprof_create_fragment_stub(struct vrend_sub_context *sub, struct vrend_shader_selector *real,
                           uint32_t integer_targets, bool keep_alpha)
{
   struct tgsi_token *tokens = vprof_stub_tgsi(real->tokens, integer_targets, keep_alpha);
   struct vrend_shader_selector *stub =
      tokens ? vrend_create_shader_state(&real->sinfo.so_info, 0, PIPE_SHADER_FRAGMENT) : NULL;
   if (stub && vrend_finish_shader(sub->parent, stub, tokens))
      vrend_shader_state_reference(&stub, NULL);
   free(tokens);
   return stub;
}

/* A shader that cannot have a stub is its own. */
static struct vrend_shader_selector *
vprof_fragment_stub_of(struct vrend_sub_context *sub, struct vrend_shader_selector *real)
{
   uint32_t integer_targets = vprof_integer_targets(sub);
   bool keep_alpha = sub->dsa_state.alpha.enabled;
   struct vprof_fragment_stub *stub = real->vprof_stubs;

   while (stub && (stub->integer_targets != integer_targets || stub->keep_alpha != keep_alpha))
      stub = stub->next;
   if (!stub && (stub = malloc(sizeof(*stub)))) {
      *stub = (struct vprof_fragment_stub){
         real->vprof_stubs, integer_targets, keep_alpha,
         vprof_create_fragment_stub(sub, real, integer_targets, keep_alpha)};
      real->vprof_stubs = stub;
   }
   return stub && stub->shader ? stub->shader : real;
}

/* The stub is bound only for the length of the draw, so the guest never finds it there. */
static void
vprof_choose_fragment_shader(struct vrend_sub_context *sub)
{
   struct vprof_host_stubs *stubs = sub->vprof_stubs;
   struct vrend_shader_selector *real = sub->shaders[PIPE_SHADER_FRAGMENT], *stub = NULL;

   if (stubs->applied & VPROF_STUB_FRAGMENT && real && real->tokens && real->current)
      stub = sub->shaders[PIPE_SHADER_FRAGMENT] = vprof_fragment_stub_of(sub, real);
   sub->shader_dirty |= stub != stubs->fragment;
   stubs->fragment = stub;
}

/* Mesa clears through a scissor or a mask with a fan of four vertices, in one plain colour.
 * A guest that sends no tags does not say so; but what a program draws that way is a clear too.
 */
static bool
vprof_is_clear(const struct vrend_sub_context *sub, const struct pipe_draw_info *info)
{
   const struct vrend_shader_selector *vertex = sub->shaders[PIPE_SHADER_VERTEX];
   const struct vrend_shader_selector *fragment = sub->shaders[PIPE_SHADER_FRAGMENT];

   return info->mode == PIPE_PRIM_TRIANGLE_FAN && info->count == 4 && !info->indexed && vertex &&
          fragment && vprof_tgsi_only_moves(fragment->tokens) &&
          vprof_tgsi_only_moves(vertex->tokens);
}

/* Has the renderer send again whatever a stub that is switched on or off replaces. */
static void
vprof_stub_state_stubs(struct vrend_sub_context *sub, const struct pipe_draw_info *info)
{
   struct vprof_host_stubs *stubs = sub->vprof_stubs;
   uint32_t wanted =
      stubs->asked_for | (stubs->imposed && !vprof_is_clear(sub, info) ? stubs->imposed : 0);
   uint32_t changed = stubs->applied ^ wanted;

   stubs->applied = wanted;
   for (unsigned i = 0; changed & VPROF_STUB_VIEWPORT && i < PIPE_MAX_VIEWPORTS; i++) {
      if (sub->vps[i].width && (!i || has_feature(feat_viewport_array)))
         sub->viewport_state_dirty |= 1u << i;
   }
   for (unsigned i = 0; changed & VPROF_STUB_TEXTURES && i < PIPE_SHADER_COMPUTE; i++)
      sub->views[i].dirty_mask = ~0u;
}

static void
vprof_draw_enter(struct vprof_draw *draw, struct vrend_sub_context *sub,
                 const struct pipe_draw_info **info, uint32_t *count_from_feedback,
                 uint32_t *indirect, uint32_t *indirect_count)
{
   *draw = (struct vprof_draw){sub, sub->shaders[PIPE_SHADER_FRAGMENT], **info, false};
   vprof_stub_state_stubs(sub, *info);
   vprof_choose_fragment_shader(sub);

   if (sub->vprof_stubs->applied & VPROF_STUB_GEOMETRY) {
      uint32_t vertices = vprof_primitive_vertices(draw->info.mode, draw->info.vertices_per_patch);

      /* Fetching an indirect draw's range would stall, so the start of the buffers stands in. */
      draw->info.count =
         *indirect || *count_from_feedback ? vertices : MIN2(draw->info.count, vertices);
      draw->info.instance_count = MIN2(draw->info.instance_count, 1);
      *count_from_feedback = *indirect = *indirect_count = 0;
      *info = &draw->info;
   }
}

/* Returns true if the GL draw, which comes next, is to be left out. */
static bool
vprof_draw_execute(struct vprof_draw *draw)
{
   const struct vrend_sub_context *sub = draw->sub;
   const struct vprof_host_stubs *stubs = sub->vprof_stubs;

   /* Points and lines have their size in pixels, and would spill out of the viewport. */
   draw->scissored = stubs->applied & VPROF_STUB_VIEWPORT &&
                     (draw->info.mode == PIPE_PRIM_POINTS || sub->rs_state.line_width > 1 ||
                      sub->shaders[PIPE_SHADER_GEOMETRY] || sub->shaders[PIPE_SHADER_TESS_EVAL]);
   if (draw->scissored) {
      glEnable(GL_SCISSOR_TEST);
      glScissor(stubs->pixel[0], stubs->pixel[1], 1, 1);
   }
   return stubs->applied & VPROF_STUB_HOST_DRAWS;
}

static inline void
vprof_draw_leave(struct vprof_draw *draw)
{
   struct vrend_sub_context *sub = draw->sub;

   if (likely(!sub))
      return;
   sub->shaders[PIPE_SHADER_FRAGMENT] = draw->fragment;
   if (draw->scissored) {
      if (!sub->hw_rs_state.scissor)
         glDisable(GL_SCISSOR_TEST);
      sub->scissor_state_dirty |=
         has_feature(feat_viewport_array) ? (1u << PIPE_MAX_VIEWPORTS) - 1 : 1;
   }
}

/* The renderer has just set this viewport, with its lower edge at `y`. */
static void
vprof_stub_viewport(struct vrend_sub_context *sub, int index, GLint y)
{
   struct vprof_host_stubs *stubs = sub->vprof_stubs;
   const struct vrend_viewport *real = &sub->vps[index];
   GLint x = (GLint)((int64_t)real->cur_x + real->width / 2);

   if (!(stubs->applied & VPROF_STUB_VIEWPORT) || real->width <= 0 || real->height <= 0)
      return;

   y = (GLint)((int64_t)y + real->height / 2);
   if (index && has_feature(feat_viewport_array)) {
      glViewportIndexedf((GLuint)index, (GLfloat)x, (GLfloat)y, 1, 1);
   } else {
      glViewport(x, y, 1, 1);
      stubs->pixel[0] = x;
      stubs->pixel[1] = y;
   }
}

/* The renderer has just bound this view. */
static void
vprof_stub_texture(struct vrend_sub_context *sub, int stage, GLenum target,
                   const struct vrend_sampler_view *view)
{
   if (sub->vprof_stubs->applied & VPROF_STUB_TEXTURES && stage != PIPE_SHADER_COMPUTE)
      vprof_stand_in_bind(sub->vprof_stubs, target, view->format);
}

#define VPROF_HOST_STUB(sub, name, ...)       \
   do {                                       \
      if (unlikely((sub)->vprof_stubs))       \
         vprof_stub_##name(sub, __VA_ARGS__); \
   } while (0)

/* Marks the rest of the enclosing block as a draw, and may change the other arguments. */
#define VPROF_HOST_DRAW_SCOPE(context, info, count_from_feedback, indirect, indirect_count) \
   struct vprof_draw vprof_draw __attribute__((cleanup(vprof_draw_leave)));                 \
   vprof_draw.sub = NULL;                                                                   \
   if (unlikely((context)->vprof_stubs))                                                    \
   vprof_draw_enter(&vprof_draw, context, &(info), &(count_from_feedback), &(indirect),     \
                    &(indirect_count))

#define VPROF_HOST_SKIPS_DRAW() (unlikely(vprof_draw.sub) && vprof_draw_execute(&vprof_draw))

#else

#define VPROF_HOST_STUB(sub, name, ...) ((void)0)
#define VPROF_HOST_DRAW_SCOPE(...)      ((void)0)
#define VPROF_HOST_SKIPS_DRAW()         false

#endif
