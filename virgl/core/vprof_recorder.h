/* SPDX-License-Identifier: MIT */

/* Records the host's work for one guest context.
 *
 * Records follow each other without gaps, so a draw costs two clock reads.
 * Unless the guest asks for everything, state commands are not timed one by one
 * but folded into the next command that does work: the one they prepare for.
 */

#ifndef VPROF_RECORDER_H
#define VPROF_RECORDER_H

#include "util/list.h"

#include "common/format/vprof_tag.h"
#include "common/record/vprof_overhead.h"
#include "common/record/vprof_stream.h"
#include "virgl/vprof_host_hooks.h"
#include "virgl/vrend/vprof_gpu.h"
#include "vprof_contention.h"
#include "vprof_frame_guess.h"
#include "vprof_sinks.h"

struct vprof_recorder {
   struct list_head link;
   struct vrend_context *ctx;
   const char *name; /* of its program; it lasts as long as the context */
   uint64_t id;
   uint64_t number; /* counts the VMM's recorders */
   uint32_t sub_context;
   enum vprof_level level;
   bool tagged;
   bool asked; /* for by the guest, which then has its half */
   bool finished;
   const char *timing_note; /* why the mode is not the one that was asked for, or NULL */

   /* Where records go: any of the three. */
   uint32_t ring_handle;
   uint32_t ring_head;
   struct vprof_writer *writer;
   struct vprof_source *file;
   struct vprof_registry_entry *member;
   struct vprof_sinks sinks;

   /* From the control socket. */
   uint32_t stubs_due, stubs;

   uint32_t frame;
   struct vprof_frame_guess outline; /* kept only if the host has a use for it */
   struct vprof_contender tenant;
   struct vprof_overhead overhead;

   /* The submit being decoded, or else the last one. */
   bool in_submit;
   bool transfers_only;
   uint32_t submit;
   uint32_t head_end;
   uint64_t end_position;

   /* The record being built. */
   struct vprof_command_record record;
   vprof_host_time start;
   struct vprof_cpu_mark mark;
   enum vprof_kind kind; /* of the command being decoded */
   const uint32_t *command;
   vprof_host_time gl_start; /* 0 until the command reaches GL */
   bool first_use;           /* of a program since it was linked */
   bool linked;              /* during this command */

   unsigned task_depth;
   enum vprof_host_task task;
   vprof_host_time task_start;

   struct vprof_gpu gpu;
   struct vprof_stream commands;
   struct vprof_stream samples;
};

/* Without a tag that asks for it, it is for the host's own use. Returns NULL if the records would
 * have nowhere to go.
 */
struct vprof_recorder *vprof_recorder_create(struct vrend_context *ctx, const char *name,
                                             uint32_t sub_context, const struct vprof_tag *tag);
/* Tells the control socket's capture all that a reader needs before the other records. */
void vprof_recorder_join_capture(struct vprof_recorder *recorder, uint64_t number);
/* Sends all that is left. GPU results can be had only if the GL context is current. */
void vprof_recorder_finish(struct vprof_recorder *recorder, bool gl_current);
void vprof_recorder_destroy(struct vprof_recorder *recorder);

bool vprof_recorder_is_current(const struct vprof_recorder *recorder);
void vprof_recorder_acknowledge(struct vprof_recorder *recorder, uint32_t number);
void vprof_recorder_answer_ping(struct vprof_recorder *recorder, uint32_t number);
void vprof_recorder_retire(struct vprof_recorder *recorder, uint64_t fence);

static inline bool
vprof_recorder_outlines(const struct vprof_recorder *recorder)
{
   return recorder->writer || recorder->member;
}

/* In vprof_commands.c. The tag is NULL if the buffer has none. */
void vprof_commands_name(struct vprof_stream *stream);
void vprof_recorder_begin_submit(struct vprof_recorder *recorder, const struct vprof_tag *tag,
                                 uint32_t dwords, uint32_t head_end);
void vprof_recorder_end_submit(struct vprof_recorder *recorder);
/* Sends the GPU results that are ready, between submits. The GL context must be current. */
void vprof_recorder_collect(struct vprof_recorder *recorder);
void vprof_recorder_begin_task(struct vprof_recorder *recorder, enum vprof_host_task task,
                               const struct vrend_resource *resource,
                               const struct vrend_transfer_info *transfer);
void vprof_recorder_end_task(struct vprof_recorder *recorder);

#endif
