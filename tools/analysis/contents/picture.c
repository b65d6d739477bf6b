/* SPDX-License-Identifier: MIT */

#include "picture.h"

#include <math.h>

#include <png.h>

static uint8_t
to_byte(const struct vprof_item_record *record, const uint8_t *data, uint64_t index)
{
   if (record->scalar == VPROF_SCALAR_BYTE)
      return data[index];

   double value = vprof_scalar_value(record->scalar, data, index);
   value *= record->scalar == VPROF_SCALAR_FLOAT ? UINT8_MAX : 1;
   return (uint8_t)lround(fmin(fmax(value, 0), UINT8_MAX));
}

/* Of one channel, over the block whose first value has this index. */
static uint8_t
mean_of(const struct vprof_item_record *record, const uint8_t *data, uint64_t index, uint64_t width,
        uint64_t height)
{
   uint64_t sum = 0;

   for (uint64_t y = 0; y < height; y++) {
      for (uint64_t x = 0; x < width; x++)
         sum += to_byte(record, data, index + (y * record->width + x) * record->components);
   }
   return (uint8_t)(sum / MAX(width * height, 1));
}

/* A window's alpha is not shown, and is often 0. Nor does a preview show a framebuffer's. */
bool
vprof_picture_write(FILE *out, const struct vprof_item *item, const uint8_t *data, uint64_t layer,
                    unsigned max_side)
{
   const struct vprof_item_record *record = &item->record;
   bool opaque =
      item->kind == VPROF_ITEM_SWAP_IMAGE || (max_side && item->kind == VPROF_ITEM_DRAW_IMAGE);
   unsigned channels = record->components < 4 ? 1 : opaque ? 3 : 4;
   uint64_t step = max_side ? (MAX(record->width, record->height) - 1) / max_side + 1 : 1;
   png_image image = {
      .version = PNG_IMAGE_VERSION,
      .width = (png_uint_32)((record->width + step - 1) / step),
      .height = (png_uint_32)((record->height + step - 1) / step),
      .format = channels == 1   ? PNG_FORMAT_GRAY
                : channels == 3 ? PNG_FORMAT_RGB
                                : PNG_FORMAT_RGBA,
      .flags = max_side ? 0 : PNG_IMAGE_FLAG_FAST,
   };
   uint8_t *bytes = g_malloc((size_t)image.width * image.height * channels), *next = bytes;

   for (uint64_t y = 0; y < record->height; y += step) {
      for (uint64_t x = 0; x < record->width; x += step) {
         uint64_t first = ((layer * record->height + y) * record->width + x) * record->components;

         for (unsigned channel = 0; channel < channels; channel++)
            *next++ = step == 1
                         ? to_byte(record, data, first + channel)
                         : mean_of(record, data, first + channel, MIN(step, record->width - x),
                                   MIN(step, record->height - y));
      }
   }

   bool written = png_image_write_to_stdio(&image, out, false, bytes, 0, NULL);
   g_free(bytes);
   return written;
}
