/* SPDX-License-Identifier: MIT */

/* A process's list of contexts, and what happens at its first, at exit and at fork. */

#ifndef VPROF_PROCESS_H
#define VPROF_PROCESS_H

#include "gallium/core/vprof_context.h"

#define VPROF_MAX_COMMAND_LINE (VPROF_MAX_TEXT / 2)

/* Gives the context its index. */
void vprof_process_add(struct vprof_context *ctx);
void vprof_process_remove(struct vprof_context *ctx);

/* Guards the list, and all of control/. It is never held while waiting for a frame or a client. */
void vprof_process_lock(void);
void vprof_process_unlock(void);

struct list_head *vprof_process_contexts(void);
#define vprof_for_each_context(ctx) \
   list_for_each_entry (struct vprof_context, ctx, vprof_process_contexts(), in_process)

bool vprof_process_command(char command[VPROF_MAX_COMMAND_LINE]);

#endif
