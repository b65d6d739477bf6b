/* SPDX-License-Identifier: MIT */

/* The hooks on maps and uploads, which also count bytes. */

#include "vprof_entry_points.h"

#include "util/u_inlines.h"

#include "gallium/core/vprof_box.h"
#include "gallium/core/vprof_call.h"
#include "gallium/core/vprof_mappings.h"
#include "gallium/vprof_hooks.h"
#include "vprof_scope.h"

/* A map is counted as an upload when its bytes are known: as it is flushed or unmapped. */
static void
count(struct vprof_context *ctx, enum vprof_cause direction, const struct pipe_resource *resource,
      const struct pipe_box *box)
{
   struct vprof_frame_record *frame = &ctx->frame.record;

   ctx->call.bytes = vprof_box_bytes(resource, box);
   if (direction == VPROF_CAUSE_UPLOAD) {
      frame->uploads++;
      frame->upload_bytes += ctx->call.bytes;
   } else {
      frame->readbacks++;
      frame->readback_bytes += ctx->call.bytes;
   }
}

/* A thread-safe map comes from a thread that does not own the context. */
static bool
begin(struct vprof_context *ctx, enum vprof_function function, const struct pipe_resource *resource,
      unsigned usage)
{
   if (usage & PIPE_MAP_THREAD_SAFE || !vprof_call_begin(ctx, function))
      return false;
   ctx->call.resource = resource;
   vprof_call_suggest_cause(ctx, usage & PIPE_MAP_READ ? VPROF_CAUSE_READBACK : VPROF_CAUSE_UPLOAD);
   return true;
}

static void *
map(struct vprof_context *ctx, enum vprof_function function, struct pipe_resource *resource,
    unsigned level, unsigned usage, const struct pipe_box *box, struct pipe_transfer **transfer)
{
   bool timed = begin(ctx, function, resource, usage);
   void *memory = (function == VPROF_FUNCTION_buffer_map
                      ? ctx->real.buffer_map
                      : ctx->real.texture_map)(ctx->pipe, resource, level, usage, box, transfer);

   /* Nothing is fetched for a persistent mapping. */
   bool reads = memory && (usage & (PIPE_MAP_READ | PIPE_MAP_PERSISTENT)) == PIPE_MAP_READ;

   if (timed && reads)
      count(ctx, VPROF_CAUSE_READBACK, resource, box);
   if (timed)
      vprof_call_end(ctx);

   if (unlikely(reads) && vprof_scope_is_map(vprof_thread.scope))
      ctx->maps_to_read = true;
   if (memory && usage & PIPE_MAP_PERSISTENT)
      vprof_mappings_open(usage, vprof_thread.scope);
   return memory;
}

static void
unmap(struct vprof_context *ctx, enum vprof_function function, struct pipe_transfer *transfer)
{
   unsigned usage = transfer->usage;
   struct pipe_resource *held = NULL;
   bool timed = begin(ctx, function, transfer->resource, usage);

   if (timed) {
      /* The transfer may hold the last reference, and the record describes the resource. */
      pipe_resource_reference(&held, transfer->resource);
      if ((usage & (PIPE_MAP_WRITE | PIPE_MAP_FLUSH_EXPLICIT | PIPE_MAP_PERSISTENT)) ==
          PIPE_MAP_WRITE)
         count(ctx, VPROF_CAUSE_UPLOAD, held, &transfer->box);
   }
   (function == VPROF_FUNCTION_buffer_unmap ? ctx->real.buffer_unmap
                                            : ctx->real.texture_unmap)(ctx->pipe, transfer);
   if (timed)
      vprof_call_end(ctx);
   pipe_resource_reference(&held, NULL);
   if (usage & PIPE_MAP_PERSISTENT)
      vprof_mappings_close(usage, vprof_thread.scope);
}

/* What is written for the HUD, or to take contents, is not the program's. */
void
vprof_hook_coherent_write(struct vprof_context *ctx, size_t bytes)
{
   if (bytes && ctx->level != VPROF_LEVEL_OFF &&
       (ctx->armed || !vprof_kind_is_ours(vprof_call_kind(ctx->call.function)))) {
      ctx->frame.record.uploads++;
      ctx->frame.record.upload_bytes += bytes;
   }
}

void *
vprof_entry_buffer_map(struct pipe_context *pipe, struct pipe_resource *resource, unsigned level,
                       unsigned usage, const struct pipe_box *box, struct pipe_transfer **transfer)
{
   return map(pipe->vprof, VPROF_FUNCTION_buffer_map, resource, level, usage, box, transfer);
}

void *
vprof_entry_texture_map(struct pipe_context *pipe, struct pipe_resource *resource, unsigned level,
                        unsigned usage, const struct pipe_box *box, struct pipe_transfer **transfer)
{
   return map(pipe->vprof, VPROF_FUNCTION_texture_map, resource, level, usage, box, transfer);
}

void
vprof_entry_buffer_unmap(struct pipe_context *pipe, struct pipe_transfer *transfer)
{
   unmap(pipe->vprof, VPROF_FUNCTION_buffer_unmap, transfer);
}

void
vprof_entry_texture_unmap(struct pipe_context *pipe, struct pipe_transfer *transfer)
{
   unmap(pipe->vprof, VPROF_FUNCTION_texture_unmap, transfer);
}

void
vprof_entry_transfer_flush_region(struct pipe_context *pipe, struct pipe_transfer *transfer,
                                  const struct pipe_box *box)
{
   struct vprof_context *ctx = pipe->vprof;
   bool timed =
      begin(ctx, VPROF_FUNCTION_transfer_flush_region, transfer->resource, transfer->usage);

   ctx->real.transfer_flush_region(pipe, transfer, box);
   if (timed) {
      count(ctx, VPROF_CAUSE_UPLOAD, transfer->resource, box);
      vprof_call_end(ctx);
   }
}

void
vprof_entry_buffer_subdata(struct pipe_context *pipe, struct pipe_resource *resource,
                           unsigned usage, unsigned offset, unsigned size, const void *data)
{
   struct vprof_context *ctx = pipe->vprof;
   bool timed = begin(ctx, VPROF_FUNCTION_buffer_subdata, resource, usage);

   ctx->real.buffer_subdata(pipe, resource, usage, offset, size, data);
   if (timed) {
      struct pipe_box box;
      u_box_1d(offset, size, &box);
      count(ctx, VPROF_CAUSE_UPLOAD, resource, &box);
      vprof_call_end(ctx);
   }
}

void
vprof_entry_texture_subdata(struct pipe_context *pipe, struct pipe_resource *resource,
                            unsigned level, unsigned usage, const struct pipe_box *box,
                            const void *data, unsigned stride, uintptr_t layer_stride)
{
   struct vprof_context *ctx = pipe->vprof;
   bool timed = begin(ctx, VPROF_FUNCTION_texture_subdata, resource, usage);

   ctx->real.texture_subdata(pipe, resource, level, usage, box, data, stride, layer_stride);
   if (timed) {
      count(ctx, VPROF_CAUSE_UPLOAD, resource, box);
      vprof_call_end(ctx);
   }
}
