/* SPDX-License-Identifier: MIT */

/* Everything that the patches to Mesa call, through their util/u_virglprof.h.
 *
 * driver/, stubs/ and hud/ each define their own. In a context that is not
 * wrapped, a hook costs one load and one branch.
 */

#ifndef VPROF_HOOKS_H
#define VPROF_HOOKS_H

#include "pipe/p_context.h"

#include "../../common/format/vprof_activity.h"
#include "../../common/format/vprof_slow_paths.h"

#ifdef __cplusplus
extern "C" {
#endif

struct gl_context;
struct gl_program;
struct gl_shader_program;
struct gl_texture_image;
struct hud_pane;
struct nir_shader;

/* All that Mesa's side sees of a wrapped context. */
struct vprof_context_base {
   /* NULL unless a stub is on, an experiment may switch one on, or draws' contents are taken. */
   struct vprof_stubs *stubs;
};

/* Returns what follows "virglprof:" in a value of GALLIUM_DRIVER. */
const char *vprof_hook_inner_driver(const char *value);
/* Explains that the named driver could not be made. Returns NULL. */
struct pipe_screen *vprof_hook_no_driver(const char *name);
void vprof_hook_screen(struct pipe_screen *screen);
void vprof_hook_make_current(struct gl_context *gl);

/* Called through VPROF_HOOK. */
void vprof_hook_gl_context(struct pipe_context *pipe, struct gl_context *gl);
void vprof_hook_buffer_begin(struct pipe_context *pipe);
void vprof_hook_compile(struct pipe_context *pipe, const struct gl_program *program);
void vprof_hook_label_changed(struct pipe_context *pipe);
void vprof_hook_push_group(struct pipe_context *pipe, const char *name, int length);
void vprof_hook_pop_group(struct pipe_context *pipe);
void vprof_hook_link(struct pipe_context *pipe, const struct gl_shader_program *linked);
void vprof_hook_upload(struct pipe_context *pipe, const struct gl_texture_image *image, int x,
                       int y, int z, int width, int height, int depth);
void vprof_hook_swap(struct pipe_context *pipe, struct pipe_resource *window);
void vprof_hook_coherent_write(struct pipe_context *pipe, size_t bytes);
/* Pixels are about to be converted between a GL format and type, and one of Mesa's formats. */
void vprof_hook_convert(struct pipe_context *pipe, unsigned format, unsigned type,
                        enum pipe_format stored);
void vprof_hook_hud_record(struct pipe_context *pipe);

#define VPROF_HOOK(pipe, name, ...) \
   (unlikely((pipe)->vprof) ? vprof_hook_##name(pipe, ##__VA_ARGS__) : (void)0)

/* Called through VPROF_STUB_HOOK. */
void vprof_stub_hook_program(struct vprof_stubs *stubs);
void vprof_stub_hook_rasterizer(struct vprof_stubs *stubs, struct pipe_rasterizer_state *state);
/* `held` has a bit for each view to which the array holds a reference. */
void vprof_stub_hook_textures(struct vprof_stubs *stubs, unsigned stage,
                              struct pipe_sampler_view **views, unsigned count, uint32_t held);

/* Called through VPROF_STUB. The first three return true if the caller's work is to be left out. */
bool vprof_stub_hook_pixels(struct vprof_stubs *stubs);
bool vprof_stub_hook_lights(struct vprof_stubs *stubs);
bool vprof_stub_hook_viewports(struct vprof_stubs *stubs,
                               const struct pipe_viewport_state *viewports, unsigned count);
/* Returns which variant of the current fragment program to use, or 0 for the real one. */
unsigned vprof_stub_hook_fragment(struct vprof_stubs *stubs);
/* Turns the shader into that variant. Returns true if that changed it. */
bool vprof_stub_hook_fragment_shader(struct vprof_stubs *stubs, struct nir_shader *nir,
                                     unsigned variant);

/* Called through VPROF_DRAW. Returns true if it has dealt with the draw in the caller's place. */
bool vprof_hook_draw(struct pipe_context *pipe, const struct pipe_draw_info *info, unsigned drawid,
                     const struct pipe_draw_indirect_info *indirect,
                     const struct pipe_draw_start_count_bias *draws, unsigned count);

#define VPROF_IS_STUBBING(pipe) unlikely((pipe)->vprof && (pipe)->vprof->stubs)
#define VPROF_STUB_HOOK(pipe, name, ...) \
   (VPROF_IS_STUBBING(pipe) ? vprof_stub_hook_##name((pipe)->vprof->stubs, ##__VA_ARGS__) : (void)0)
#define VPROF_STUB(pipe, name, ...) \
   (VPROF_IS_STUBBING(pipe) ? vprof_stub_hook_##name((pipe)->vprof->stubs, ##__VA_ARGS__) : 0)
#define VPROF_DRAW(pipe, ...) (VPROF_IS_STUBBING(pipe) && vprof_hook_draw(pipe, __VA_ARGS__))

/* Lives on the stack of the Mesa function that it marks. */
struct vprof_scope {
   struct vprof_context_base *context; /* or NULL */
   struct vprof_scope *outer;
   enum vprof_activity activity;
   const void *object; /* the GL object, of the kind that the activity implies */
};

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

/* Branches of Mesa's that may be slow, each with what it gives as its object and its number. */
enum vprof_branch {
   VPROF_BRANCH_VERTEX_FALLBACK, /* the mask of client arrays */
   VPROF_BRANCH_TRANSLATE,       /* whether it is to unroll the indices of client arrays */
   VPROF_BRANCH_NEW_INDICES,     /* the primitive */
   VPROF_BRANCH_INDEX_SCAN,
   VPROF_BRANCH_BEGIN_END,
   VPROF_BRANCH_UNIFORMS, /* a gl_program, and the size of its default block */
   VPROF_BRANCH_FEEDBACK,
   VPROF_BRANCH_BITMAP,
   VPROF_BRANCH_DRAW_PIXELS,
   VPROF_BRANCH_COPY_STENCIL,
   VPROF_BRANCH_MIPMAPS,          /* a gl_texture_object, and the target */
   VPROF_BRANCH_MOVE_IMAGE,       /* a gl_texture_object */
   VPROF_BRANCH_FRAGMENT_VARIANT, /* a gl_program, and the address of the key */
   VPROF_BRANCH_VARIANT,          /* likewise */
   VPROF_BRANCH_COMPILE,
   VPROF_BRANCH_LINK, /* a gl_shader_program */
   VPROF_BRANCH_RELEASE,
};

/* Returns NULL if there is nothing to leave. */
struct vprof_tracer *vprof_branch_enter(struct pipe_context *pipe, enum vprof_branch branch,
                                        const void *object, uintptr_t number);
void vprof_branch_leave(struct vprof_tracer *tracer);

static inline struct vprof_tracer *
vprof_branch_begin(struct pipe_context *pipe, enum vprof_branch branch, const void *object,
                   uintptr_t number)
{
   return unlikely(pipe->vprof) &&
                (branch != VPROF_BRANCH_UNIFORMS || number >= VPROF_LARGE_UNIFORM_BYTES)
             ? vprof_branch_enter(pipe, branch, object, number)
             : NULL;
}

static inline void
vprof_branch_cleanup(struct vprof_tracer **tracer)
{
   if (unlikely(*tracer))
      vprof_branch_leave(*tracer);
}

/* Marks the rest of the enclosing block as one of those. */
#define VPROF_BRANCH(pipe, name, object, number)                                                \
   UNUSED struct vprof_tracer *vprof_in_##name __attribute__((cleanup(vprof_branch_cleanup))) = \
      vprof_branch_begin(pipe, VPROF_BRANCH_##name, object, number)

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

/* Returns false unless the name is that of one of our graphs, and the screen is wrapped. */
bool vprof_hud_install_graph(struct hud_pane *pane, struct pipe_screen *screen, const char *name);
void vprof_hud_print_names(struct pipe_screen *screen);
/* Returns true if this is the value of a graph that has none, and then writes a word for that. */
bool vprof_hud_format_missing(double value, char *text);

struct vprof_tracer *vprof_hud_enter(struct pipe_context *pipe);
void vprof_hud_leave(struct vprof_tracer **tracer);

/* Marks the rest of the enclosing block as the HUD's work. The pipe may be NULL. */
#define VPROF_HUD_SCOPE(pipe)                                                        \
   UNUSED struct vprof_tracer *vprof_hud __attribute__((cleanup(vprof_hud_leave))) = \
      vprof_hud_enter(pipe)

#ifdef __cplusplus
}
#endif

#endif
