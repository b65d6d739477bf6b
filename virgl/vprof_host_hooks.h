/* SPDX-License-Identifier: MIT */

/* Everything that the patches to virglrenderer call.
 *
 * Without the virglprof build option each hook compiles to nothing. With it,
 * a command that is not being recorded costs one load and one branch a hook.
 * Like the renderer itself, all of them run on one thread.
 */

#ifndef VPROF_HOST_HOOKS_H
#define VPROF_HOST_HOOKS_H

#ifdef HAVE_VIRGLPROF

#include <stdbool.h>
#include <stdint.h>

struct vprof_host_stubs;
struct vprof_recorder;
struct vrend_context;
struct vrend_resource;
struct vrend_shader_selector;
struct vrend_transfer_info;

/* Records the submit being decoded, or is NULL. */
extern struct vprof_recorder *vprof_host_recorder;

void vprof_host_hook_init(void);
void vprof_host_hook_context_create(struct vrend_context *ctx, const char *name, uint32_t length);
void vprof_host_hook_context_destroy(struct vrend_context *ctx);
/* The sub-context's GL context must be current. */
void vprof_host_hook_sub_context_destroy(struct vrend_context *ctx, int sub_context);

/* Numbers a new fence. The second takes that of the newest that is found signalled. */
void vprof_host_hook_fence_create(uint64_t *number);
void vprof_host_hook_fences_retire(uint64_t number);

/* These keep a sub-context's stubs, and stubs/vprof_draw_stubs.h applies them. */
void vprof_host_hook_stubs_create(struct vprof_host_stubs **stubs);
void vprof_host_hook_stubs_destroy(struct vprof_host_stubs *stubs);
void vprof_host_hook_nop(struct vrend_context *ctx, const uint32_t *command, uint32_t length);
void vprof_host_hook_shader_destroy(struct vrend_shader_selector *shader);
struct vprof_host_stubs **vprof_host_stubs_of(struct vrend_context *ctx);
/* Defined there too: what the current sub-context draws to, or NULL. */
const struct vrend_resource *vprof_host_target_of(const struct vrend_context *ctx, unsigned *level);

/* Called through VPROF_HOST_HOOK. */
void vprof_host_hook_command_begin(struct vprof_recorder *recorder, const uint32_t *command);
void vprof_host_hook_command_end(struct vprof_recorder *recorder, const uint32_t *command,
                                 uint32_t end_offset);
void vprof_host_hook_link(struct vprof_recorder *recorder, uint32_t program);
/* A draw or dispatch is about to reach GL. The program is 0 for a pipeline. */
void vprof_host_hook_execute(struct vprof_recorder *recorder, uint32_t program);

#define VPROF_HOST_HOOK(name, ...)                                 \
   do {                                                            \
      if (__builtin_expect(!!vprof_host_recorder, 0))              \
         vprof_host_hook_##name(vprof_host_recorder, __VA_ARGS__); \
   } while (0)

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
   struct vprof_recorder *recorder;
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

#else

#define vprof_host_hook_init()                                ((void)0)
#define vprof_host_hook_fence_create(number)                  ((void)0)
#define vprof_host_hook_fences_retire(number)                 ((void)0)
#define vprof_host_hook_context_create(ctx, name, length)     ((void)0)
#define vprof_host_hook_context_destroy(ctx)                  ((void)0)
#define vprof_host_hook_sub_context_destroy(ctx, sub_context) ((void)0)
#define vprof_host_hook_stubs_create(stubs)                   ((void)0)
#define vprof_host_hook_stubs_destroy(stubs)                  ((void)0)
#define vprof_host_hook_nop(ctx, command, length)             ((void)0)
#define vprof_host_hook_shader_destroy(shader)                ((void)0)
#define VPROF_HOST_HOOK(name, ...)                            ((void)0)
#define VPROF_HOST_SUBMIT_SCOPE(ctx, buffer, dwords)          ((void)0)
#define VPROF_HOST_SCOPE(task, ctx, resource, transfer)       ((void)0)

#endif
#endif
