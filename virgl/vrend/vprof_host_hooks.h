/* SPDX-License-Identifier: MIT */

/* Everything that the patches to virglrenderer call, and the little that they define for us.
 *
 * The renderer includes this through its own vrend_profiler.h, and only with the build option on.
 * A command that is not being recorded then costs one load and one branch a hook.
 * Like the renderer itself, all of them run on one thread.
 */

#ifndef VPROF_HOST_HOOKS_H
#define VPROF_HOST_HOOKS_H

#include <stdbool.h>
#include <stdint.h>

#include "pipe/p_state.h"

struct vprof_fragment_stub;
struct vprof_host_stubs;
struct vprof_vrend_recorder;
struct vrend_blit_info;
struct vrend_context;
struct vrend_resource;
struct vrend_shader_key;
struct vrend_shader_selector;
struct vrend_transfer_info;

#define VPROF_HOST_CALL(name, ...) vprof_host_hook_##name(__VA_ARGS__)

void vprof_host_hook_init(void);
void vprof_host_hook_context_create(struct vrend_context *ctx, const char *name, uint32_t length);
void vprof_host_hook_context_destroy(struct vrend_context *ctx);
/* The sub-context's GL context must be current. */
void vprof_host_hook_sub_context_destroy(struct vrend_context *ctx, int sub_context);

/* Numbers a new fence. The second takes that of the newest that is found signalled. */
void vprof_host_hook_fence_create(uint64_t *number);
void vprof_host_hook_fences_retire(uint64_t number);

void vprof_host_hook_stubs_create(struct vprof_host_stubs **stubs);
void vprof_host_hook_stubs_destroy(struct vprof_host_stubs *stubs);
void vprof_host_hook_nop(struct vrend_context *ctx, const uint32_t *command, uint32_t length);
void vprof_host_hook_shader_destroy(struct vprof_fragment_stub *stubs);

/* Records the submit being decoded, or is NULL. */
extern struct vprof_vrend_recorder *vprof_host_recorder;

/* Each of these calls a hook only if there is a first argument for it. */
#define VPROF_HOST_HOOK(name, ...) VPROF_HOST_STUB(vprof_host_recorder, name, __VA_ARGS__)
#define VPROF_HOST_STUB(stubs, name, ...) \
   (__builtin_expect(!!(stubs), 0) ? vprof_host_hook_##name(stubs, __VA_ARGS__) : (void)0)

void vprof_host_hook_command_begin(struct vprof_vrend_recorder *recorder, const uint32_t *command);
void vprof_host_hook_command_end(struct vprof_vrend_recorder *recorder, const uint32_t *command,
                                 uint32_t end_offset);
void vprof_host_hook_link(struct vprof_vrend_recorder *recorder, uint32_t program);
/* A draw or dispatch is about to reach GL. The program is 0 for a pipeline. */
void vprof_host_hook_execute(struct vprof_vrend_recorder *recorder, uint32_t program);

/* A variant of a shader is chosen; and it is a new one. The old key is NULL for its first. */
void vprof_host_hook_select(struct vprof_vrend_recorder *recorder,
                            const struct vrend_shader_selector *shader);
void vprof_host_hook_variant(struct vprof_vrend_recorder *recorder,
                             const struct vrend_shader_selector *shader, unsigned stage,
                             const struct vrend_shader_key *old,
                             const struct vrend_shader_key *key);
/* A blit takes a shader; or with NULL, a copy takes the CPU. */
void vprof_host_hook_slow_blit(struct vprof_vrend_recorder *recorder,
                               const struct vrend_blit_info *info);

uint64_t vprof_host_swizzle_enter(void);
void vprof_host_swizzle_leave(const uint64_t *start_ns);

/* Marks the rest of the enclosing block as the reordering or scaling of pixels on the CPU. */
#define VPROF_HOST_SWIZZLE_SCOPE()                                                     \
   uint64_t vprof_swizzle __attribute__((unused, cleanup(vprof_host_swizzle_leave))) = \
      vprof_host_swizzle_enter()

/* The renderer has just set this viewport, or bound this texture to the active unit. */
void vprof_host_hook_viewport(struct vprof_host_stubs *stubs, int index, int x, int y, int width,
                              int height);
void vprof_host_hook_texture(struct vprof_host_stubs *stubs, int stage, unsigned target,
                             unsigned format);

bool vprof_host_submit_enter(struct vrend_context *ctx, const uint32_t *buffer, uint32_t dwords);
void vprof_host_submit_leave(const bool *entered);

/* Marks the rest of the enclosing block as the decoding of one submit. */
#define VPROF_HOST_SUBMIT_SCOPE(ctx, buffer, dwords)                             \
   bool vprof_submit __attribute__((unused, cleanup(vprof_host_submit_leave))) = \
      vprof_host_submit_enter(ctx, buffer, dwords)

enum vprof_host_task {
   VPROF_HOST_COMPILE,
   VPROF_HOST_UPLOAD,
   VPROF_HOST_READBACK,
   VPROF_HOST_CREATE,
   VPROF_HOST_FENCE,
};

struct vprof_task_scope {
   struct vprof_vrend_recorder *recorder;
   bool occupies;
};

struct vprof_task_scope vprof_host_task_enter(enum vprof_host_task task, struct vrend_context *ctx,
                                              const struct vrend_resource *resource,
                                              const struct vrend_transfer_info *transfer);
void vprof_host_task_leave(const struct vprof_task_scope *scope);

/* Marks the rest of the enclosing block as a task, inside a submit or outside. */
#define VPROF_HOST_SCOPE(task, ctx, resource, transfer)                                         \
   struct vprof_task_scope vprof_task __attribute__((unused, cleanup(vprof_host_task_leave))) = \
      vprof_host_task_enter(VPROF_HOST_##task, ctx, resource, transfer)

/* The arguments of vrend_draw_vbo(), which a stub may change. */
struct vprof_draw_arguments {
   struct vrend_context *ctx;
   const struct pipe_draw_info **info;
   uint32_t *count_from_feedback, *indirect, *indirect_count;
};

/* Returns the stubs, or NULL if none applies to this draw. */
struct vprof_host_stubs *vprof_host_draw_enter(struct vprof_host_stubs *stubs,
                                               struct vprof_draw_arguments arguments);
/* Returns true if the GL draw, which comes next, is to be left out. */
bool vprof_host_draw_execute(struct vprof_host_stubs *stubs);
void vprof_host_draw_leave(struct vprof_host_stubs *stubs);

static inline void
vprof_host_draw_cleanup(struct vprof_host_stubs **stubs)
{
   if (__builtin_expect(!!*stubs, 0))
      vprof_host_draw_leave(*stubs);
}

/* Marks the rest of the enclosing block as a draw. */
#define VPROF_HOST_DRAW_SCOPE(stubs, ...)                                                  \
   struct vprof_host_stubs *vprof_draw __attribute__((cleanup(vprof_host_draw_cleanup))) = \
      (stubs) ? vprof_host_draw_enter(stubs, (struct vprof_draw_arguments){__VA_ARGS__}) : NULL
#define VPROF_HOST_SKIPS_DRAW() (vprof_draw && vprof_host_draw_execute(vprof_draw))

/* vrend_renderer.c keeps its structures to itself, so the patches add what follows to it. Each is
 * about the current sub-context.
 */

struct vprof_vrend_state {
   const struct tgsi_token *vertex_tokens, *fragment_tokens; /* or NULL */
   struct vprof_fragment_stub **fragment_stubs; /* that shader's list; NULL unless it is compiled */
   bool amplifies;                              /* by tessellation or a geometry shader */
   bool alpha_test, scissor_test;
   float line_width;
   uint32_t integer_targets; /* a bit for each render target that holds integers */
};

enum vprof_vrend_part {
   VPROF_VREND_SHADERS = 1 << 0,
   VPROF_VREND_VIEWPORTS = 1 << 1,
   VPROF_VREND_SCISSORS = 1 << 2,
   VPROF_VREND_TEXTURES = 1 << 3,
};

int vrend_profiler_sub_ctx_id(const struct vrend_context *ctx);
/* What is drawn to, or NULL. */
const struct vrend_resource *vrend_profiler_target(const struct vrend_context *ctx,
                                                   unsigned *level);
struct vprof_host_stubs **vrend_profiler_stubs(struct vrend_context *ctx);
struct vprof_vrend_state vrend_profiler_state(const struct vrend_context *ctx);
/* Has these parts of the state sent to GL again, at the next draw. */
void vrend_profiler_invalidate(struct vrend_context *ctx, unsigned parts);
/* Makes a variant of the bound fragment shader from other tokens, or returns NULL. */
struct vrend_shader_selector *vrend_profiler_create_shader(struct vrend_context *ctx,
                                                           const struct tgsi_token *tokens);
void vrend_profiler_release_shader(struct vrend_shader_selector *shader);
/* Binds a fragment shader and returns the one before. Neither gains or loses a reference. */
struct vrend_shader_selector *vrend_profiler_swap_shader(struct vrend_context *ctx,
                                                         struct vrend_shader_selector *shader);

#endif
