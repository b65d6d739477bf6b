/* SPDX-License-Identifier: MIT */

/* Reads back windows, framebuffers and textures.
 *
 * Formats of up to 8 bits a channel become RGBA bytes, with no sRGB conversion.
 * The rest keep their range, as floats or integers.
 *
 * A texture is read back after its upload, which covers every way of supplying one.
 */

#include "main/mtypes.h"
#include "pipe/p_screen.h"
#include "util/format/u_format.h"
#include "util/u_inlines.h"

#include "vprof_contents.h"
#include "vprof_store.h"

struct picture {
   struct pipe_resource *resource;
   enum pipe_format format;
   unsigned level;
   struct pipe_box box;
   bool bottom_up;
};

/* Returns false if Mesa cannot decode the format. */
static bool
choose_layout(struct vprof_item_record *item, enum pipe_format format)
{
   const struct util_format_unpack_description *unpack = util_format_unpack_description(format);

   item->components = 4;
   if (util_format_is_depth_or_stencil(format)) {
      item->scalar = VPROF_SCALAR_FLOAT;
      item->components = 1;
      return unpack && unpack->unpack_z_float;
   }
   if (util_format_fits_8unorm(util_format_description(format))) {
      item->scalar = VPROF_SCALAR_BYTE;
      return unpack && (unpack->unpack_rgba_8unorm || unpack->unpack_rgba_8unorm_rect);
   }

   item->scalar = util_format_is_pure_sint(format)   ? VPROF_SCALAR_INT
                  : util_format_is_pure_uint(format) ? VPROF_SCALAR_UINT
                                                     : VPROF_SCALAR_FLOAT;
   return unpack && (unpack->unpack_rgba || unpack->unpack_rgba_rect);
}

static struct pipe_resource *
resolve(struct pipe_context *pipe, const struct picture *picture)
{
   bool is_depth = util_format_is_depth_or_stencil(picture->format);
   struct pipe_resource template = {
      .target = PIPE_TEXTURE_2D,
      .format = picture->format,
      .width0 = (uint32_t)picture->box.width,
      .height0 = (uint16_t)picture->box.height,
      .depth0 = 1,
      .array_size = 1,
      .bind = is_depth ? PIPE_BIND_DEPTH_STENCIL : PIPE_BIND_RENDER_TARGET,
   };
   struct pipe_blit_info blit = {
      .src = {picture->resource, picture->level, picture->box, picture->format},
      .dst = {pipe->screen->resource_create(pipe->screen, &template), 0, {0}, picture->format},
      .mask = is_depth ? PIPE_MASK_Z : PIPE_MASK_RGBA,
      .filter = PIPE_TEX_FILTER_NEAREST,
   };

   u_box_2d(0, 0, picture->box.width, picture->box.height, &blit.dst.box);
   if (blit.dst.resource)
      pipe->blit(pipe, &blit);
   return blit.dst.resource;
}

/* A compressed format is decoded in whole blocks, so a row of those goes through `strip`. */
static void
decode(const struct picture *picture, const struct vprof_item_record *item, const uint8_t *in,
       unsigned in_stride, uint8_t *strip, uint8_t *out)
{
   enum pipe_format format = picture->format;
   unsigned width = (unsigned)item->width, height = (unsigned)item->height;
   unsigned rows = util_format_get_blockheight(format);
   unsigned whole_width = util_align_npot(width, util_format_get_blockwidth(format));
   unsigned texel = (unsigned)item->components * vprof_scalar_size(item->scalar);

   for (unsigned y = 0; y < height; y += rows, in += in_stride) {
      if (item->components == 1)
         util_format_unpack_z_float(format, (float *)strip, in, width);
      else if (item->scalar == VPROF_SCALAR_BYTE)
         util_format_unpack_rgba_8unorm_rect(format, strip, whole_width * texel, in, in_stride,
                                             whole_width, rows);
      else
         util_format_unpack_rgba_rect(format, strip, whole_width * texel, in, in_stride,
                                      whole_width, rows);

      for (unsigned row = y; row < MIN2(y + rows, height); row++)
         memcpy(out + (size_t)(picture->bottom_up ? height - 1 - row : row) * width * texel,
                strip + (size_t)(row - y) * whole_width * texel, (size_t)width * texel);
   }
}

static bool
read_picture(struct pipe_context *pipe, const struct picture *picture,
             const struct vprof_item_record *item, uint8_t *out)
{
   const struct util_format_block *block = &util_format_description(picture->format)->block;
   size_t texel = item->components * vprof_scalar_size(item->scalar);
   uint8_t *strip = malloc((item->width + block->width) * block->height * texel);
   struct pipe_transfer *transfer;
   const uint8_t *in = strip ? pipe->texture_map(pipe, picture->resource, picture->level,
                                                 PIPE_MAP_READ, &picture->box, &transfer)
                             : NULL;

   for (unsigned z = 0; in && z < item->depth; z++)
      decode(picture, item, in + z * transfer->layer_stride, transfer->stride, strip,
             out + z * item->height * item->width * texel);
   if (in)
      pipe->texture_unmap(pipe, transfer);
   free(strip);
   return in;
}

static void
take(struct vprof_contents *contents, struct vprof_item_record item, const char *name,
     struct picture picture)
{
   struct pipe_resource *resolved = NULL;

   picture.format = util_format_linear(picture.format);
   item.width = (uint64_t)picture.box.width;
   item.height = (uint64_t)picture.box.height;
   item.depth = (uint64_t)picture.box.depth;

   bool readable = choose_layout(&item, picture.format);
   uint64_t size =
      item.width * item.height * item.depth * item.components * vprof_scalar_size(item.scalar);
   uint8_t *pixels = readable && size && size <= VPROF_MAX_ITEM_SIZE ? malloc(size) : NULL;

   if (pixels && picture.resource->nr_samples > 1) {
      picture.resource = resolved = resolve(contents->pipe, &picture);
      picture.level = 0;
      picture.box.z = 0;
   }
   readable = pixels && picture.resource && read_picture(contents->pipe, &picture, &item, pixels);
   vprof_store_put(contents->store, item, name, readable ? pixels : NULL, size);
   pipe_resource_reference(&resolved, NULL);
   free(pixels);
}

void
vprof_images_take_window(struct vprof_contents *contents, struct vprof_item_record item,
                         struct pipe_resource *window)
{
   struct picture picture = {.resource = window, .format = window->format};

   u_box_2d(0, 0, (unsigned)window->width0, window->height0, &picture.box);
   take(contents, item, "color0", picture);
}

/* Returns false if nothing is attached. */
static bool
take_attachment(struct vprof_contents *contents, struct vprof_item_record item, const char *name,
                const struct gl_framebuffer *fb, const struct gl_renderbuffer *attachment)
{
   const struct pipe_surface *surface = attachment ? vprof_renderbuffer_surface(attachment) : NULL;

   if (!surface || !surface->texture)
      return false;

   struct picture picture = {
      .resource = surface->texture,
      .format = surface->format,
      .level = vprof_surface_level(surface),
      .bottom_up = !fb->FlipY,
   };
   u_box_2d_zslice(0, 0, vprof_surface_layer(surface),
                   u_minify(surface->texture->width0, picture.level),
                   u_minify(surface->texture->height0, picture.level), &picture.box);
   item.object = vprof_trace_name(&contents->gl->Shared->FrameBuffers, fb->Name);
   take(contents, item, name, picture);
   return true;
}

/* Depth is taken only where there is no colour, as for a shadow map. */
void
vprof_images_take_framebuffer(struct vprof_contents *contents, struct vprof_item_record item,
                              const struct gl_framebuffer *fb)
{
   bool has_color = false;

   for (unsigned i = 0; i < fb->_NumColorDrawBuffers; i++) {
      char name[16];

      snprintf(name, sizeof(name), "color%u", i);
      has_color |= take_attachment(contents, item, name, fb, fb->_ColorDrawBuffers[i]);
   }
   if (!has_color)
      take_attachment(contents, item, "depth", fb, fb->Attachment[BUFFER_DEPTH].Renderbuffer);
}

void
vprof_images_take_texture(struct vprof_contents *contents, struct vprof_item_record item,
                          const struct gl_texture_image *image, struct pipe_box region)
{
   const struct gl_texture_object *texture = image->TexObject;
   struct picture picture = {.resource = image->pt, .box = region};

   if (!image->pt || region.width <= 0 || region.height <= 0 || region.depth <= 0)
      return;

   /* Until the texture is complete, an image may have a resource to itself. */
   picture.format = texture->surface_based ? texture->surface_format : image->pt->format;
   picture.level = image->pt == texture->pt ? image->Level + texture->Attrib.MinLevel : 0;
   if (texture->Target == GL_TEXTURE_1D_ARRAY)
      u_box_3d(region.x, 0, region.y, region.width, 1, region.height, &picture.box);
   picture.box.z = (int16_t)(picture.box.z + image->Face + texture->Attrib.MinLayer);

   item.object = vprof_trace_name(&contents->gl->Shared->TexObjects, texture->Name);
   item.level = image->Level;
   item.x = (uint64_t)picture.box.x;
   item.y = (uint64_t)picture.box.y;
   item.z = (uint64_t)picture.box.z - texture->Attrib.MinLayer;
   take(contents, item, texture->Label ? texture->Label : "", picture);
}
