/* SPDX-License-Identifier: MIT */

/* The hooks in a pipe_context's function table. */

#ifndef VPROF_ENTRY_POINTS_H
#define VPROF_ENTRY_POINTS_H

#include "pipe/p_context.h"

#include "gallium/core/vprof_functions.h"

void vprof_entry_points_install(struct pipe_context *pipe);
/* State calls are hooked only on request, so that otherwise they cost nothing at all. */
void vprof_entry_points_hook_state(struct pipe_context *pipe, bool hooked);

#define X(name, kind) __typeof__(*((struct pipe_context *)0)->name) vprof_entry_##name;
VPROF_CUSTOM_FUNCTIONS(X)
#undef X

struct vprof_context;

/* For a screen's hooks. The context is the thread's, or NULL; `timed` is whether it times this
 * call. */
void vprof_entry_resource_made(struct vprof_context *ctx, const struct pipe_resource *resource,
                               bool timed);
void vprof_entry_resource_destroy(struct vprof_context *ctx, const struct pipe_screen *driver,
                                  struct pipe_resource *resource);

#endif
