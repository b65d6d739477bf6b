/* SPDX-License-Identifier: MIT */

/* Scenes that each take one slow path in a transfer or a wait. With --text mended they follow the
 * finding's advice.
 */

#include <string.h>

#include "scene.h"

#define SIDE        1024
#define BATCH_BYTES 256
#define RING_BYTES  (1 << 22)
#define MAX_OBJECTS 1024

static uint8_t bytes[SIDE * SIDE * 16];
static GLuint objects[MAX_OBJECTS];

static void
set_up(void)
{
   use(make_flat_program(), 0);
   bind_triangles();
   memset(bytes, 1, sizeof(bytes));
}

static GLuint
make_texture(GLenum format, int side, int levels)
{
   GLuint texture;

   glGenTextures(1, &texture);
   glBindTexture(GL_TEXTURE_2D, texture);
   glTexStorage2D(GL_TEXTURE_2D, levels, format, side, side);
   glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
   return texture;
}

static void
upload(int side, const void *pixels)
{
   glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, side, side, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

static void
set_up_texture(void)
{
   set_up();
   use(make_textured_program(), 0);
   objects[0] = make_texture(GL_RGBA8, SIDE, 11);
   glObjectLabel(GL_TEXTURE, objects[0], -1, "sky");
   upload(SIDE, bytes);
}

/* Its vertices are all 0, so they draw nothing. A copy leaves the guest's side of it stale. */
static void
set_up_ring(bool copied)
{
   set_up();
   memset(bytes, 0, RING_BYTES);
   glGenBuffers(2, objects);
   glBindBuffer(GL_COPY_READ_BUFFER, objects[1]);
   glBufferData(GL_COPY_READ_BUFFER, RING_BYTES, bytes, GL_STATIC_DRAW);
   glBindBuffer(GL_ARRAY_BUFFER, objects[0]);
   glBufferData(GL_ARRAY_BUFFER, RING_BYTES, bytes, GL_STREAM_DRAW);
   glObjectLabel(GL_BUFFER, objects[0], -1, "ring");
   glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
   if (copied)
      glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_ARRAY_BUFFER, 0, 0, RING_BYTES);
}

static void
set_up_clean_ring(void)
{
   set_up_ring(false);
}

static void
set_up_copied_ring(void)
{
   set_up_ring(true);
}

static __attribute__((noinline)) void
write_batches(int frame, bool advances, GLbitfield access)
{
   for (int i = 0; i < options.amount; i++) {
      int offset =
         advances ? (frame * options.amount + i) % (RING_BYTES / BATCH_BYTES) * BATCH_BYTES : 0;

      memset(glMapBufferRange(GL_ARRAY_BUFFER, offset, BATCH_BYTES, GL_MAP_WRITE_BIT | access), 0,
             BATCH_BYTES);
      glUnmapBuffer(GL_ARRAY_BUFFER);
      glDrawArrays(GL_TRIANGLES, offset / 8, 3);
   }
}

static void
map_busy_buffer(int frame)
{
   write_batches(frame, mended(),
                 mended() ? GL_MAP_UNSYNCHRONIZED_BIT | GL_MAP_INVALIDATE_RANGE_BIT : 0);
}

static void
map_reads_back(int frame)
{
   write_batches(frame, true,
                 GL_MAP_UNSYNCHRONIZED_BIT | (mended() ? GL_MAP_INVALIDATE_RANGE_BIT : 0));
}

static void
buffer_readback(int frame)
{
   for (int i = 0; i < (mended() ? !frame : options.amount); i++)
      glGetBufferSubData(GL_ARRAY_BUFFER, (GLintptr)i * BATCH_BYTES, BATCH_BYTES, bytes);
   draw_tiny();
}

/* The host's part of each call then outweighs the round trip. */
static bool
large(void)
{
   return !strcmp(options.text, "large");
}

static void
pixel_readback(int frame)
{
   bool packed = !strcmp(options.text, "packed");
   int side = large() ? SIDE / 2 : 1;

   if (!frame)
      glBindFramebuffer(GL_READ_FRAMEBUFFER, objects[1] = make_target(large() ? SIDE : SIDE / 4));
   if (packed && !frame) {
      glGenBuffers(1, objects);
      glBindBuffer(GL_PIXEL_PACK_BUFFER, objects[0]);
      glBufferData(GL_PIXEL_PACK_BUFFER, BATCH_BYTES, NULL, GL_STREAM_READ);
   }
   glBindFramebuffer(GL_DRAW_FRAMEBUFFER, objects[1]);
   draw_tiny();
   glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
   for (int i = 0; i < (mended() ? !frame : options.amount); i++)
      glReadPixels(i, i, side, side, GL_RGBA, GL_UNSIGNED_BYTE, packed ? NULL : bytes);
}

static void
upload_from_pbo(int frame)
{
   if (!frame && !mended()) {
      glGenBuffers(1, &objects[1]);
      glBindBuffer(GL_PIXEL_UNPACK_BUFFER, objects[1]);
      glBufferData(GL_PIXEL_UNPACK_BUFFER, (GLsizeiptr)4 * SIDE * SIDE, NULL, GL_STREAM_DRAW);
   }
   for (int i = 0; i < options.amount; i++) {
      bytes[0]++;
      if (!mended())
         glBufferSubData(GL_PIXEL_UNPACK_BUFFER, 0, (GLsizeiptr)4 * SIDE * SIDE, bytes);
      upload(SIDE, mended() ? bytes : NULL);
      draw_tiny();
   }
}

static void
format_conversion(int frame)
{
   bytes[0] = (uint8_t)frame;
   glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, SIDE, SIDE, mended() ? GL_RGBA : GL_BGR,
                   mended() ? GL_UNSIGNED_BYTE : GL_INT, bytes);
   draw_tiny();
}

static void
resource_churn(int frame)
{
   for (int i = 1; i <= options.amount; i++) {
      if (!frame || !mended()) {
         glDeleteTextures(1, &objects[i]);
         objects[i] = make_texture(GL_RGBA8, large() ? SIDE / 2 : 128, 1);
      }
      glBindTexture(GL_TEXTURE_2D, objects[i]);
   }
   draw_tiny();
}

static void
small_uploads(int frame)
{
   bytes[0] = (uint8_t)frame;
   for (int i = 0; !mended() && i < options.amount; i++)
      glTexSubImage2D(GL_TEXTURE_2D, 0, i % 64 * 4, i / 64 * 4, 4, 4, GL_RGBA, GL_UNSIGNED_BYTE,
                      bytes);
   if (mended())
      upload(256, bytes);
   draw_tiny();
}

static void
unchanged_upload(int frame)
{
   for (int i = 0; i < (mended() ? !frame : options.amount); i++)
      upload(SIDE, bytes);
   draw_full();
}

static void
compressed_fallback(int frame)
{
   GLenum format = mended() ? GL_COMPRESSED_RGB_S3TC_DXT1_EXT : GL_COMPRESSED_RGB8_ETC2;

   if (!frame)
      make_texture(format, SIDE, 1);
   bytes[0] = (uint8_t)frame;
   glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, SIDE, SIDE, format, SIDE * SIDE / 2, bytes);
   draw_tiny();
}

static void
mipmaps_each_frame(int frame)
{
   for (int i = 0; i < (mended() ? !frame : options.amount); i++)
      glGenerateMipmap(GL_TEXTURE_2D);
   draw_full();
}

/* This has to make them each time. --text says how the image changes. With "blitted" the driver is
 * never given another target, and with "reset" the same upload is drawn over.
 */
static void
fresh_mipmaps(int frame)
{
   bool based = !strcmp(options.text, "based"),
        uploads = based || !strcmp(options.text, "uploaded");
   bool draws_window = uploads || !strcmp(options.text, "drawn");

   if (!frame) {
      glGenFramebuffers(1, &objects[1]);
      glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, based);
   }
   bytes[0] = uploads ? (uint8_t)frame : 0;
   if (uploads || !strcmp(options.text, "reset"))
      glTexSubImage2D(GL_TEXTURE_2D, based, 0, 0, SIDE >> based, SIDE >> based, GL_RGBA,
                      GL_UNSIGNED_BYTE, bytes);
   if (!uploads) {
      glBindFramebuffer(GL_FRAMEBUFFER, objects[1]);
      glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, objects[0], 0);
      glClear(GL_COLOR_BUFFER_BIT);
   }
   if (draws_window)
      glBindFramebuffer(GL_FRAMEBUFFER, 0);
   glGenerateMipmap(GL_TEXTURE_2D);
   if (draws_window)
      draw_tiny();
}

/* It is slow on a GLES host, which also swizzles any window. */
static void
host_swizzle(int frame)
{
   if (!frame) {
      glGenTextures(1, objects);
      glBindTexture(GL_TEXTURE_2D, objects[0]);
      glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, SIDE, SIDE, 0, mended() ? GL_RGBA : GL_BGRA,
                   GL_UNSIGNED_BYTE, NULL);
   }
   for (int i = 0; i < options.amount; i++) {
      bytes[0]++;
      glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, SIDE, SIDE, mended() ? GL_RGBA : GL_BGRA,
                      GL_UNSIGNED_BYTE, bytes);
      draw_tiny();
   }
}

static void
finish(__attribute__((unused)) int frame)
{
   for (int i = 0; i < options.amount; i++) {
      draw_tiny();
      if (!mended())
         glFinish();
   }
}

static void
frequent_flush(__attribute__((unused)) int frame)
{
   for (int i = 0; i < options.amount; i++) {
      draw_tiny();
      if (!mended())
         glFlush();
   }
}

static void
query_wait(int frame)
{
   GLuint *own = &objects[(size_t)(frame % 3) * options.amount],
          *old = &objects[(size_t)((frame + 1) % 3) * options.amount], samples;

   if (!frame)
      glGenQueries(3 * options.amount, objects);
   for (int i = 0; i < options.amount; i++) {
      glBeginQuery(GL_SAMPLES_PASSED, own[i]);
      draw_tiny();
      glEndQuery(GL_SAMPLES_PASSED);
      if (!mended() || frame >= 2)
         glGetQueryObjectuiv(mended() ? old[i] : own[i], GL_QUERY_RESULT, &samples);
   }
}

const struct scene slow_transfer_scenes[] = {
   {"slow-map-busy-buffer", 80, set_up_clean_ring, map_busy_buffer, NULL},
   {"slow-map-reads-back", 80, set_up_copied_ring, map_reads_back, NULL},
   {"slow-buffer-readback", 200, set_up_copied_ring, buffer_readback, NULL},
   {"slow-pixel-readback", 100, set_up, pixel_readback, NULL},
   {"slow-upload-from-pbo", 4, set_up_texture, upload_from_pbo, NULL},
   {"slow-format-conversion", 1, set_up_texture, format_conversion, NULL},
   {"slow-resource-churn", 100, set_up_texture, resource_churn, NULL},
   {"slow-small-uploads", 2000, set_up_texture, small_uploads, NULL},
   {"slow-unchanged-upload", 8, set_up_texture, unchanged_upload, NULL},
   {"slow-compressed-fallback", 1, set_up_texture, compressed_fallback, NULL},
   {"slow-mipmaps-each-frame", 2, set_up_texture, mipmaps_each_frame, NULL},
   {"fresh-mipmaps", 1, set_up_texture, fresh_mipmaps, NULL},
   {"slow-host-swizzle", 4, set_up_texture, host_swizzle, NULL},
   {"slow-finish", 60, set_up, finish, NULL},
   {"slow-frequent-flush", 90, set_up, frequent_flush, NULL},
   {"slow-query-wait", 60, set_up, query_wait, NULL},
   {0},
};
