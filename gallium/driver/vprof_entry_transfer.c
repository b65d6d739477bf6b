/* SPDX-License-Identifier: MIT */

/* The hooks on maps and uploads, which also count bytes. */

#include "vprof_entry_points.h"

#include "util/u_inlines.h"

#include "gallium/core/vprof_box.h"
#include "gallium/core/vprof_mappings.h"
#include "gallium/core/vprof_scope.h"
#include "vprof_context.h"

/* A map is counted as an upload when its bytes are known: as it is flushed or unmapped. */
static void
count(struct vprof_context *ctx, enum vprof_cause direction, const struct pipe_resource *resource,
      const struct pipe_box *box)
{
   struct vprof_frame_record *frame = &ctx->tracer.frame.record;

   ctx->tracer.call.bytes = vprof_box_bytes(resource, box);
   if (direction == VPROF_CAUSE_UPLOAD) {
      frame->uploads++;
      frame->upload_bytes += ctx->tracer.call.bytes;
   } else {
      frame->readbacks++;
      frame->readback_bytes += ctx->tracer.call.bytes;
   }
}

/* A thread-safe map comes from a thread that does not own the context. */
static bool
begin(struct vprof_context *ctx, enum vprof_function_id function,
      const struct pipe_resource *resource, unsigned usage)
{
   if (usage & PIPE_MAP_THREAD_SAFE || !vprof_call_begin(&ctx->tracer, function))
      return false;
   ctx->tracer.call.resource = resource;
   vprof_call_suggest_cause(&ctx->tracer.call,
                            usage & PIPE_MAP_READ ? VPROF_CAUSE_READBACK : VPROF_CAUSE_UPLOAD);
   return true;
}

static void
end(struct vprof_context *ctx, unsigned usage, bool unchanged)
{
   vprof_transfer_paths_mark(ctx, usage, unchanged);
   vprof_call_end(&ctx->tracer);
}

static void *
map(struct vprof_context *ctx, enum vprof_function_id function, struct pipe_resource *resource,
    unsigned level, unsigned usage, const struct pipe_box *box, struct pipe_transfer **transfer)
{
   bool is_buffer = function == VPROF_FUNCTION_buffer_map;
   bool timed = begin(ctx, function, resource, usage);
   const void *storage = is_buffer && !(usage & PIPE_MAP_THREAD_SAFE)
                            ? vprof_transfer_paths_storage(ctx, resource)
                            : NULL;

   if (timed && ctx->base.stubs && is_buffer && vprof_scope_is_map(vprof_thread.scope) &&
       vprof_map_will_read_back(ctx, resource, usage, box) &&
       vprof_fix_applies(&ctx->stubs, VPROF_FIX_MAP_READS_BACK))
      usage |= PIPE_MAP_DISCARD_RANGE;

   void *memory = (is_buffer ? ctx->real.buffer_map : ctx->real.texture_map)(
      ctx->pipe, resource, level, usage, box, transfer);
   if (memory)
      vprof_transfer_paths_mapped(ctx, *transfer, storage);
   if (timed && usage & PIPE_MAP_WRITE)
      vprof_resource_written(ctx, resource, level);

   /* Nothing is fetched for a persistent mapping. */
   bool reads = memory && (usage & (PIPE_MAP_READ | PIPE_MAP_PERSISTENT)) == PIPE_MAP_READ;

   if (timed && reads)
      count(ctx, VPROF_CAUSE_READBACK, resource, box);
   if (timed)
      end(ctx, usage, false);

   if (unlikely(reads) && vprof_scope_is_map(vprof_thread.scope))
      ctx->ends.maps_to_read = true;
   if (memory && usage & PIPE_MAP_PERSISTENT)
      vprof_mappings_open(usage, vprof_thread.scope);
   return memory;
}

static void
unmap(struct vprof_context *ctx, enum vprof_function_id function, struct pipe_transfer *transfer)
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
      end(ctx, usage, false);
   pipe_resource_reference(&held, NULL);
   if (usage & PIPE_MAP_PERSISTENT)
      vprof_mappings_close(usage, vprof_thread.scope);
}

/* What is written for the HUD, or to take contents, is not the program's. */
void
vprof_hook_coherent_write(struct pipe_context *pipe, size_t bytes)
{
   struct vprof_tracer *tracer = &vprof_context(pipe)->tracer;

   if (bytes && tracer->level != VPROF_LEVEL_OFF &&
       (tracer->armed || !vprof_kind_is_ours(vprof_function_kind(tracer->call.function)))) {
      tracer->frame.record.uploads++;
      tracer->frame.record.upload_bytes += bytes;
   }
}

void *
vprof_entry_buffer_map(struct pipe_context *pipe, struct pipe_resource *resource, unsigned level,
                       unsigned usage, const struct pipe_box *box, struct pipe_transfer **transfer)
{
   return map(vprof_context(pipe), VPROF_FUNCTION_buffer_map, resource, level, usage, box,
              transfer);
}

void *
vprof_entry_texture_map(struct pipe_context *pipe, struct pipe_resource *resource, unsigned level,
                        unsigned usage, const struct pipe_box *box, struct pipe_transfer **transfer)
{
   return map(vprof_context(pipe), VPROF_FUNCTION_texture_map, resource, level, usage, box,
              transfer);
}

void
vprof_entry_buffer_unmap(struct pipe_context *pipe, struct pipe_transfer *transfer)
{
   unmap(vprof_context(pipe), VPROF_FUNCTION_buffer_unmap, transfer);
}

void
vprof_entry_texture_unmap(struct pipe_context *pipe, struct pipe_transfer *transfer)
{
   unmap(vprof_context(pipe), VPROF_FUNCTION_texture_unmap, transfer);
}

void
vprof_entry_transfer_flush_region(struct pipe_context *pipe, struct pipe_transfer *transfer,
                                  const struct pipe_box *box)
{
   struct vprof_context *ctx = vprof_context(pipe);
   bool timed =
      begin(ctx, VPROF_FUNCTION_transfer_flush_region, transfer->resource, transfer->usage);

   ctx->real.transfer_flush_region(pipe, transfer, box);
   if (timed) {
      count(ctx, VPROF_CAUSE_UPLOAD, transfer->resource, box);
      end(ctx, transfer->usage, false);
   }
}

void
vprof_entry_buffer_subdata(struct pipe_context *pipe, struct pipe_resource *resource,
                           unsigned usage, unsigned offset, unsigned size, const void *data)
{
   struct vprof_context *ctx = vprof_context(pipe);
   struct pipe_box box;

   u_box_1d(offset, size, &box);

   bool unchanged = vprof_upload_is_unchanged(ctx, resource, &box, data, 0);
   if (unchanged && vprof_fix_applies(&ctx->stubs, VPROF_FIX_UNCHANGED_UPLOAD))
      return;

   bool timed = begin(ctx, VPROF_FUNCTION_buffer_subdata, resource, usage);
   ctx->real.buffer_subdata(pipe, resource, usage, offset, size, data);
   if (timed) {
      count(ctx, VPROF_CAUSE_UPLOAD, resource, &box);
      end(ctx, usage, unchanged);
   }
}

void
vprof_entry_texture_subdata(struct pipe_context *pipe, struct pipe_resource *resource,
                            unsigned level, unsigned usage, const struct pipe_box *box,
                            const void *data, unsigned stride, uintptr_t layer_stride)
{
   struct vprof_context *ctx = vprof_context(pipe);
   bool unchanged = !level && vprof_upload_is_unchanged(ctx, resource, box, data, stride);

   if (unchanged && vprof_fix_applies(&ctx->stubs, VPROF_FIX_UNCHANGED_UPLOAD))
      return;

   if (level)
      vprof_resource_written(ctx, resource, level);

   bool timed = begin(ctx, VPROF_FUNCTION_texture_subdata, resource, usage);
   ctx->real.texture_subdata(pipe, resource, level, usage, box, data, stride, layer_stride);
   if (timed) {
      count(ctx, VPROF_CAUSE_UPLOAD, resource, box);
      end(ctx, usage, unchanged);
   }
}
