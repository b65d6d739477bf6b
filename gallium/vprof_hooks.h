/* SPDX-License-Identifier: MIT */

/* Everything that the patches to Mesa call.
 *
 * Without the virglprof build option each hook compiles to nothing. With it, a
 * hook costs one load and one branch in a context that is not wrapped.
 */

#ifndef VPROF_HOOKS_H
#define VPROF_HOOKS_H

#ifdef HAVE_VIRGLPROF

#include "pipe/p_context.h"

#include "../common/format/vprof_activity.h"

#ifdef __cplusplus
extern "C" {
#endif

struct gl_context;
struct gl_program;
struct gl_shader_program;
struct gl_texture_image;
struct nir_shader;

/* Lives on the stack of the Mesa function that it marks. */
struct vprof_scope {
   struct vprof_context *context;
   struct vprof_scope *outer;
   enum vprof_activity activity;
   const void *object; /* the GL object, of the kind that the activity implies */
};

/* Returns what follows "virglprof:" in a value of GALLIUM_DRIVER. */
const char *vprof_hook_inner_driver(const char *value);
/* Explains that the named driver could not be made. Returns NULL. */
struct pipe_screen *vprof_hook_no_driver(const char *name);
void vprof_hook_screen(struct pipe_screen *screen);
void vprof_hook_make_current(struct gl_context *gl);

/* Called through VPROF_HOOK. */
void vprof_hook_gl_context(struct vprof_context *ctx, struct gl_context *gl);
void vprof_hook_buffer_begin(struct vprof_context *ctx);
void vprof_hook_compile(struct vprof_context *ctx, const struct gl_program *program);
void vprof_hook_label_changed(struct vprof_context *ctx);
void vprof_hook_push_group(struct vprof_context *ctx, const char *name, int length);
void vprof_hook_pop_group(struct vprof_context *ctx);
void vprof_hook_link(struct vprof_context *ctx, const struct gl_shader_program *linked);
void vprof_hook_upload(struct vprof_context *ctx, const struct gl_texture_image *image, int x,
                       int y, int z, int width, int height, int depth);
void vprof_hook_swap(struct vprof_context *ctx, struct pipe_resource *window);
void vprof_hook_coherent_write(struct vprof_context *ctx, size_t bytes);
void vprof_hook_hud_record(struct vprof_context *ctx);

#define VPROF_HOOK(pipe, name, ...)                       \
   do {                                                   \
      if (unlikely((pipe)->vprof))                        \
         vprof_hook_##name((pipe)->vprof, ##__VA_ARGS__); \
   } while (0)

/* Called through VPROF_STUB. Each returns true if it has done the caller's work in its place. */
bool vprof_stub_hook_program(struct vprof_context *ctx);
bool vprof_stub_hook_draw(struct vprof_context *ctx, const struct pipe_draw_info *info,
                          unsigned drawid, const struct pipe_draw_indirect_info *indirect,
                          const struct pipe_draw_start_count_bias *draws, unsigned count);
bool vprof_stub_hook_pixels(struct vprof_context *ctx);
bool vprof_stub_hook_viewports(struct vprof_context *ctx,
                               const struct pipe_viewport_state *viewports, unsigned count);
bool vprof_stub_hook_rasterizer(struct vprof_context *ctx, struct pipe_rasterizer_state *state);
/* `held` has a bit for each view to which the array holds a reference. */
bool vprof_stub_hook_textures(struct vprof_context *ctx, unsigned stage,
                              struct pipe_sampler_view **views, unsigned count, uint32_t held);
/* Returns true if the lights are to be left out. */
bool vprof_stub_hook_lights(struct vprof_context *ctx);
/* Returns which variant of the current fragment program to use, or 0 for the real one. */
unsigned vprof_stub_hook_fragment(struct vprof_context *ctx);
/* Turns the shader into that variant. Returns true if that changed it. */
bool vprof_stub_hook_fragment_shader(struct vprof_context *ctx, struct nir_shader *nir,
                                     unsigned variant);

static inline bool
vprof_is_stubbing(const struct pipe_context *pipe)
{
   return unlikely(pipe->vprof && *(const bool *)pipe->vprof);
}

/* Is 0 unless a stub is on, an experiment may switch one on, or draws' contents are taken. */
#define VPROF_STUB(pipe, name, ...) \
   (vprof_is_stubbing(pipe) ? vprof_stub_hook_##name((pipe)->vprof, ##__VA_ARGS__) : 0)

void vprof_scope_enter(struct vprof_scope *scope);
void vprof_scope_leave(struct vprof_scope *scope);

static inline void
vprof_scope_cleanup(struct vprof_scope *scope)
{
   if (unlikely(scope->context))
      vprof_scope_leave(scope);
}

/* Marks the rest of the enclosing block as an activity. */
#define VPROF_SCOPE(pipe, name, gl_object)                                          \
   struct vprof_scope vprof_scope __attribute__((cleanup(vprof_scope_cleanup))) = { \
      (pipe)->vprof, NULL, VPROF_ACTIVITY_##name, (gl_object)};                     \
   if (unlikely(vprof_scope.context))                                               \
   vprof_scope_enter(&vprof_scope)

struct vprof_swap {
   struct vprof_context *context; /* whose frame it ends, or NULL */
   uint64_t swaps_before;
};

/* Exported, for libEGL and libGLX. */
__attribute__((visibility("default"))) struct vprof_swap vprof_swap_enter(bool swaps);
__attribute__((visibility("default"))) void vprof_swap_leave(const struct vprof_swap *swap);

/* Marks the rest of the enclosing block as the window system's, so that it counts as presenting.
 * It is either a swap, or the fetching of the next buffer.
 */
#define VPROF_SWAP_SCOPE(swaps)                                                     \
   UNUSED struct vprof_swap vprof_swap __attribute__((cleanup(vprof_swap_leave))) = \
      vprof_swap_enter(swaps)

struct vprof_context *vprof_hud_enter(struct pipe_context *pipe);
void vprof_hud_leave(struct vprof_context **ctx);

/* Returns true if the query is a counter of ours that has no value. Then it marks what is shown,
 * and the second writes a word for that.
 */
bool vprof_hud_hook_unavailable(struct pipe_context *pipe, unsigned type, double *shown);
bool vprof_hud_hook_no_value(double shown, char *text);

/* Marks the rest of the enclosing block as the HUD's work. The pipe may be NULL. */
#define VPROF_HUD_SCOPE(pipe)                                                         \
   UNUSED struct vprof_context *vprof_hud __attribute__((cleanup(vprof_hud_leave))) = \
      vprof_hud_enter(pipe)

#ifdef __cplusplus
}
#endif

#else

#define vprof_hook_inner_driver(value)     (value)
#define vprof_hook_no_driver(name)         NULL
#define vprof_hook_screen(screen)          ((void)0)
#define vprof_hook_make_current(gl)        ((void)0)
#define vprof_hud_hook_unavailable(...)    false
#define vprof_hud_hook_no_value(...)       false
#define VPROF_HOOK(pipe, name, ...)        ((void)0)
#define VPROF_STUB(pipe, name, ...)        0
#define VPROF_SCOPE(pipe, name, gl_object) ((void)0)
#define VPROF_SWAP_SCOPE(swaps)            ((void)0)
#define VPROF_HUD_SCOPE(pipe)              ((void)0)

#endif
#endif
