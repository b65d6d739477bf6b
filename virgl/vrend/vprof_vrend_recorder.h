/* SPDX-License-Identifier: MIT */

/* The recorder of one of vrend's sub-contexts, which is a GL context of the guest. */

#ifndef VPROF_VREND_RECORDER_H
#define VPROF_VREND_RECORDER_H

#include "util/list.h"

#include "virgl/core/vprof_recorder.h"
#include "vprof_command_counts.h"
#include "vprof_first_draws.h"
#include "vprof_frame_guess.h"
#include "vprof_gpu.h"
#include "vprof_host_hooks.h"

struct vprof_vrend_recorder {
   struct vprof_recorder core;
   struct list_head link;
   struct vprof_gpu gpu;
   struct vprof_frame_guess guess; /* kept only if the recorder serves the host */
   struct vprof_first_draws first_draws;
   struct vprof_command_counts counts;
   vprof_host_time counts_noted;
   bool flushed;
   /* Only ever compared: what the last counted draw went to, and in which frame. */
   const struct vrend_resource *counted_target;
   uint32_t counted_frame;
   uint32_t head_end; /* where the queued transfers of the submit stop */

   /* The command being decoded. */
   enum vprof_kind kind;
   const uint32_t *command;
   uint32_t program;
   vprof_host_time gl_start; /* 0 until it reaches GL */
   bool first_use;           /* of a program since it was linked */
   bool in_pass;             /* it is one more draw of a pass: see vprof_gpu_draws_on() */
   bool linked;              /* during this command */

   unsigned task_depth;
   enum vprof_host_task task;
   vprof_host_time task_start;
};

/* Returns NULL if the records would have nowhere to go. The tag may be NULL. */
struct vprof_vrend_recorder *vprof_vrend_recorder_create(struct vrend_context *ctx,
                                                         const char *name, uint64_t client,
                                                         uint32_t sub_context,
                                                         const struct vprof_tag *tag);
/* Sends all that is left. GPU results can be had only if the GL context is current. */
void vprof_vrend_recorder_flush(struct vprof_vrend_recorder *recorder, bool gl_current);
void vprof_vrend_recorder_destroy(struct vprof_vrend_recorder *recorder);
bool vprof_vrend_recorder_is_current(const struct vprof_vrend_recorder *recorder);
/* Sends the GPU results that are ready, between submits. The GL context must be current. */
void vprof_vrend_recorder_collect(struct vprof_vrend_recorder *recorder);

/* The one that is inside a task, or NULL. */
extern struct vprof_vrend_recorder *vprof_host_tasked;

/* In vprof_host_slow_paths.c. For a guest that records nothing, as each command or readback begins.
 */
void vprof_host_slow_paths_follow(struct vprof_vrend_recorder *recorder, const uint32_t *command);
void vprof_host_slow_paths_read_back(struct vprof_vrend_recorder *recorder,
                                     const struct vrend_resource *resource);

/* In vprof_commands.c. */
void vprof_commands_name(struct vprof_stream *stream);
void vprof_commands_begin_submit(struct vprof_vrend_recorder *recorder, const struct vprof_tag *tag,
                                 uint32_t dwords, uint32_t head_end);
void vprof_commands_end_submit(struct vprof_vrend_recorder *recorder);
void vprof_commands_begin_task(struct vprof_vrend_recorder *recorder, enum vprof_host_task task,
                               const struct vrend_resource *resource,
                               const struct vrend_transfer_info *transfer);
void vprof_commands_end_task(struct vprof_vrend_recorder *recorder);

#endif
