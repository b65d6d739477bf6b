/* SPDX-License-Identifier: MIT */

/* The slow paths of maps, uploads and readbacks. Most show in what a call asked of the host. */

#include "vprof_context.h"

#include "gallium/drivers/virgl/virgl_resource.h"
#include "main/enums.h"
#include "main/mtypes.h"
#include "util/format/u_format.h"

#define XXH_INLINE_ALL
#include "util/xxhash.h"

#include "gallium/core/vprof_box.h"

/* Of this many uploads to one place, the first two are hashed, and the rest are taken to be like
 * them. It is odd, so that a video which shows each picture twice is not always seen in one phase.
 */
#define UPLOAD_PERIOD     61
#define LEAST_HASHED_SIZE ((uint64_t)16 * 1024)

#define REQUESTED(call, name) ((call)->requests & 1u << VPROF_REQUEST_##name)

const void *
vprof_transfer_paths_storage(const struct vprof_context *ctx, struct pipe_resource *resource)
{
   return ctx->tracer.tagger.virgl ? virgl_resource(resource)->hw_res : NULL;
}

void
vprof_transfer_paths_mapped(struct vprof_context *ctx, struct pipe_transfer *transfer,
                            const void *storage)
{
   if (!storage || ctx->tracer.level == VPROF_LEVEL_OFF)
      return;
   ctx->clues.staged = virgl_transfer(transfer)->copy_src_hw_res;
   ctx->clues.orphaned = virgl_resource(transfer->resource)->hw_res != storage;
}

bool
vprof_map_will_read_back(const struct vprof_context *ctx, struct pipe_resource *resource,
                         unsigned usage, const struct pipe_box *box)
{
   const unsigned spares = PIPE_MAP_READ | PIPE_MAP_PERSISTENT | PIPE_MAP_DISCARD_RANGE |
                           PIPE_MAP_DISCARD_WHOLE_RESOURCE;

   return ctx->tracer.tagger.virgl && !(usage & spares) &&
          !(virgl_resource(resource)->clean_mask & 1) &&
          util_ranges_intersect(&virgl_resource(resource)->valid_buffer_range, box->x,
                                box->x + box->width);
}

void
vprof_resource_written(struct vprof_context *ctx, const struct pipe_resource *resource,
                       unsigned level)
{
   struct vprof_resource *entry =
      resource && ctx->tracer.level != VPROF_LEVEL_OFF ? vprof_resource_of(resource) : NULL;

   if (entry)
      entry->mipmapped_levels = 0;
   if (entry && !level)
      entry->upload = (struct vprof_upload_sample){0};
}

static uint64_t
hash_upload(const struct pipe_resource *resource, const struct pipe_box *box, const uint8_t *data,
            size_t stride)
{
   if (resource->target == PIPE_BUFFER)
      return XXH64(data, (size_t)box->width, 0);

   size_t row_size = util_format_get_stride(resource->format, box->width);
   uint64_t hash = 0;
   for (unsigned y = 0; y < util_format_get_nblocksy(resource->format, box->height); y++)
      hash = XXH64(data + y * stride, row_size, hash);
   return hash;
}

static bool
are_equal(const struct pipe_box *a, const struct pipe_box *b)
{
   return a->x == b->x && a->y == b->y && a->z == b->z && a->width == b->width &&
          a->height == b->height && a->depth == b->depth;
}

bool
vprof_resource_is_written_unseen(const struct vprof_context *ctx,
                                 const struct pipe_resource *resource)
{
   const unsigned writable =
      PIPE_BIND_SHADER_BUFFER | PIPE_BIND_SHADER_IMAGE | PIPE_BIND_STREAM_OUTPUT;

   for (unsigned i = 0; i < ARRAY_SIZE(ctx->clues.targets); i++) {
      if (ctx->clues.targets[i] == resource)
         return true;
   }
   return !ctx->tracer.tagger.virgl ||
          resource->bind & (PIPE_BIND_SHARED | PIPE_BIND_QUERY_BUFFER) ||
          ((const struct virgl_resource *)resource)->bind_history & writable;
}

bool
vprof_upload_is_unchanged(struct vprof_context *ctx, const struct pipe_resource *resource,
                          const struct pipe_box *box, const void *data, size_t stride)
{
   struct vprof_resource *entry = ctx->tracer.armed ? vprof_resource_of(resource) : NULL;

   if (!entry)
      return false;

   struct vprof_upload_sample *sample = &entry->upload;
   entry->mipmapped_levels = 0;
   if (!are_equal(&sample->box, box) || box->depth != 1 ||
       vprof_resource_is_written_unseen(ctx, resource) ||
       vprof_box_bytes(resource, box) < LEAST_HASHED_SIZE) {
      *sample = (struct vprof_upload_sample){.box = *box};
      return false;
   }

   unsigned place = sample->count++ % UPLOAD_PERIOD;
   if (place < 2) {
      vprof_guest_time start = vprof_guest_now();
      uint64_t hash = hash_upload(resource, box, data, stride);

      /* What was the same before must still be, but need not have been. */
      sample->unchanged = hash == sample->hash && (place == 1 || sample->unchanged);
      sample->hash = hash;
      ctx->tracer.overhead.total_ns += vprof_guest_now().ns - start.ns;
   }
   return sample->unchanged;
}

void
vprof_hook_convert(struct pipe_context *pipe, unsigned format, unsigned type,
                   enum pipe_format stored)
{
   struct vprof_context *ctx = vprof_context(pipe);

   if (ctx->tracer.armed && vprof_thread.scope)
      ctx->clues.conversion =
         VPROF_USE(FORMAT_CONVERSION,
                   .detail = {"The program's pixels are ", _mesa_enum_to_string((int)format),
                              " with ", _mesa_enum_to_string((int)type), ", and the image is ",
                              util_format_short_name(stored)});
}

static struct vprof_slow_use
of_pixel_read(struct vprof_context *ctx, struct vprof_resource *entry)
{
   const struct vprof_current_call *call = &ctx->tracer.call;
   bool of_window = vprof_call_activity(call) == VPROF_ACTIVITY_READ_PIXELS;

   entry->packs |= call->resource->target == PIPE_BUFFER;
   return VPROF_USE(PIXEL_READBACK, call->function != VPROF_FUNCTION_texture_map,
                    .detail = {of_window ? "It is glReadPixels" : "It is glGetTexImage",
                               call->resource->nr_samples > 1 ? " of a multisampled image" : NULL,
                               ctx->gl->Pack.BufferObj
                                  ? ", into a pack buffer that is then sent back to the host"
                                  : NULL});
}

static struct vprof_slow_use
of_texture_upload(const struct vprof_current_call *call, struct vprof_resource *entry)
{
   const struct gl_texture_object *texture = call->scope->object;
   const struct gl_texture_image *image = texture->Attrib.BaseLevel < MAX_TEXTURE_LEVELS
                                             ? texture->Image[0][texture->Attrib.BaseLevel]
                                             : NULL;

   if (call->resource->target == PIPE_BUFFER) {
      entry->unpacks = true;
      return VPROF_USE(UPLOAD_FROM_PBO, .continues = call->function != VPROF_FUNCTION_buffer_map);
   }
   if (call->function == VPROF_FUNCTION_texture_unmap && image &&
       util_format_is_compressed(image->TexFormat) &&
       util_format_description(image->TexFormat)->layout !=
          util_format_description(call->resource->format)->layout)
      return VPROF_USE(COMPRESSED_FALLBACK,
                       .detail = {"The host lacks ", util_format_short_name(image->TexFormat),
                                  ", so it gets ", util_format_short_name(call->resource->format)});
   return VPROF_NO_USE;
}

static struct vprof_slow_use
of_buffer(const struct vprof_context *ctx, const struct vprof_resource *entry, unsigned usage)
{
   const struct vprof_current_call *call = &ctx->tracer.call;

   if (entry->unpacks)
      return VPROF_USE(UPLOAD_FROM_PBO, .continues = true);
   if (entry->packs)
      return VPROF_USE(PIXEL_READBACK, .continues = true);
   if (usage & PIPE_MAP_READ)
      return call->wait_ns ? VPROF_USE(BUFFER_READBACK, .continues = false) : VPROF_NO_USE;
   if (REQUESTED(call, FETCH))
      return VPROF_USE(MAP_READS_BACK,
                       .detail = {entry->was_staged
                                     ? "The host wrote it when it was updated while in use"
                                     : "The host wrote it for a copy, feedback or a shader"});
   if (REQUESTED(call, WAIT) && call->wait_ns)
      return VPROF_USE(MAP_BUSY_BUFFER, .detail = {"The map waits until the host is done with it"});
   if (ctx->clues.staged)
      return VPROF_USE(
         MAP_BUSY_BUFFER,
         .detail = {"The data goes through a staging buffer, and the host waits to copy it"});
   if (ctx->clues.orphaned)
      return VPROF_USE(RESOURCE_CHURN,
                       .detail = {"It is replaced whole while in use, so it gets new storage"});
   return VPROF_NO_USE;
}

static struct vprof_slow_use
choose(struct vprof_context *ctx, struct vprof_resource *entry, unsigned usage)
{
   const struct vprof_current_call *call = &ctx->tracer.call;

   /* Mesa converts between the map and the unmap, and that time is the unmap's. */
   if (ctx->clues.conversion.path && call->function == VPROF_FUNCTION_texture_unmap)
      return ctx->clues.conversion;

   switch (vprof_call_activity(call)) {
   case VPROF_ACTIVITY_READ_PIXELS:
   case VPROF_ACTIVITY_GET_TEX_IMAGE:
      return of_pixel_read(ctx, entry);
   case VPROF_ACTIVITY_TEX_IMAGE:
      return of_texture_upload(call, entry);
   default:
      return call->scope && call->resource->target == PIPE_BUFFER ? of_buffer(ctx, entry, usage)
                                                                  : VPROF_NO_USE;
   }
}

void
vprof_transfer_paths_mark(struct vprof_context *ctx, unsigned usage, bool unchanged)
{
   const struct vprof_current_call *call = &ctx->tracer.call;
   struct vprof_resource *entry = vprof_resource_of(call->resource);

   if (!entry)
      return;

   struct vprof_slow_use use =
      unchanged ? VPROF_USE(UNCHANGED_UPLOAD, .continues = false) : choose(ctx, entry, usage);
   if (!use.path && call->scope && call->cause == VPROF_CAUSE_UPLOAD && call->bytes &&
       call->bytes < VPROF_SMALL_UPLOAD_BYTES)
      use = VPROF_USE(SMALL_UPLOADS, .continues = false);
   vprof_slow_path_mark(&ctx->tracer, &use);
   vprof_resource_note_use(&ctx->tracer, call->resource, entry);

   ctx->clues.maps_unsynchronized |=
      call->scope && usage & (PIPE_MAP_UNSYNCHRONIZED | PIPE_MAP_PERSISTENT);
   entry->was_staged |= ctx->clues.staged;
   ctx->clues.staged = ctx->clues.orphaned = false;
   if (call->function == VPROF_FUNCTION_texture_unmap)
      ctx->clues.conversion.path = VPROF_SLOW_NONE;
}
