/* SPDX-License-Identifier: MIT */

/* Scenes that use one part of GL each, a known number of times. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene.h"

#define RANGES 10

static GLuint flat, heavy, target, buffer;

static void
set_up(void)
{
   flat = make_flat_program();
   heavy = make_heavy_program();
   target = make_target(options.size);
   result("flat_program", flat);
   result("heavy_program", heavy);
   use(flat, 0);
}

/* Twice RANGES draws. */
static void
multidraw(int frame)
{
   static const GLushort indices[] = {3, 4, 5};
   GLint firsts[RANGES];
   GLsizei counts[RANGES];
   const void *lists[RANGES];

   (void)frame;
   for (int i = 0; i < RANGES; i++) {
      firsts[i] = 3;
      counts[i] = 3;
      lists[i] = indices;
   }
   glMultiDrawArrays(GL_TRIANGLES, firsts, counts, RANGES);
   glMultiDrawElements(GL_TRIANGLES, counts, GL_UNSIGNED_SHORT, lists, RANGES);
}

/* Two draws of the program's, and a clear that Mesa makes by drawing. */
static void
pixel_paths(int frame)
{
   static const uint8_t image[8 * 8 * 4] = {0xff, 0xff};

   (void)frame;
   glUseProgram(0);
   glEnable(GL_SCISSOR_TEST);
   glScissor(1, 1, 8, 8);
   glColorMask(GL_TRUE, GL_FALSE, GL_TRUE, GL_TRUE);
   glClear(GL_COLOR_BUFFER_BIT);
   glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
   glDisable(GL_SCISSOR_TEST);

   glWindowPos2i(16, 16);
   glDrawPixels(8, 8, GL_RGBA, GL_UNSIGNED_BYTE, image);
   glBitmap(8, 8, 0, 0, 0, 0, image);
}

/* Mesa draws the bitmap at the swap, when its program is gone. */
static void
late_bitmap(int frame)
{
   static const uint8_t bits[8 * 4] = {0xff};
   GLuint program = make_flat_program();

   (void)frame;
   glUseProgram(program);
   glWindowPos2i(16, 16);
   glBitmap(8, 8, 0, 0, 0, 0, bits);
   glUseProgram(0);
   glDeleteProgram(program);
}

static void
set_up_labels(void)
{
   /* Moves the programs' names, to tell them from the names that a shader cache remembers. */
   for (int i = 0; i < options.amount; i++)
      glCreateProgram();
   set_up();

   glGenBuffers(1, &buffer);
   glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
   glBufferData(GL_COPY_WRITE_BUFFER, 4096, NULL, GL_DYNAMIC_DRAW);
   glObjectLabel(GL_BUFFER, buffer, -1, "particles");
   glObjectLabel(GL_FRAMEBUFFER, target, -1, "shadow map");
   glObjectLabel(GL_PROGRAM, heavy, -1, options.text);
}

static void
labels(int frame)
{
   static const uint8_t data[1024];

   (void)frame;
   glBufferSubData(GL_COPY_WRITE_BUFFER, 0, sizeof(data), data);

   glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "world");
   glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "shadows");
   glBindFramebuffer(GL_FRAMEBUFFER, target);
   use(flat, 0);
   draw_tiny();
   draw_tiny();
   glBindFramebuffer(GL_FRAMEBUFFER, 0);
   glPopDebugGroup();
   draw_tiny();
   glPopDebugGroup();

   glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, options.text);
   use(heavy, 1);
   draw_full();
   glPopDebugGroup();
}

/* No two draws are in a group of the same name. */
static void
numbered_groups(int frame)
{
   use(flat, 0);
   for (int i = 0; i < options.amount; i++) {
      char name[48];

      snprintf(name, sizeof(name), "frame %d, object %d", frame, i);
      glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, name);
      draw_tiny();
      glPopDebugGroup();
   }
}

static void
set_up_stall(void)
{
   GLint vertices;

   set_up();
   glGetIntegerv(GL_ARRAY_BUFFER_BINDING, &vertices);
   glObjectLabel(GL_BUFFER, vertices, -1, "corners");
}

static __attribute__((noinline)) void
touch_busy_buffer(void)
{
   float *corners = glMapBufferRange(GL_ARRAY_BUFFER, 0, sizeof(float), GL_MAP_WRITE_BIT);

   corners[0] = -1;
   if (!glUnmapBuffer(GL_ARRAY_BUFFER))
      fail("glUnmapBuffer");
}

/* Writes to the buffer that a slow draw is still reading. */
static void
stall(int frame)
{
   use(heavy, (float)options.amount);
   draw_full();

   uint64_t start_ns = now_ns();
   touch_busy_buffer();
   planted(frame, now_ns() - start_ns);
}

/* The same with the draw already sent, and then it works for as long as it waited. */
static void
stall_then_work(int frame)
{
   uint64_t start_ns = now_ns();

   use(heavy, (float)options.amount);
   draw_full();
   glFlush();
   touch_busy_buffer();
   planted(frame, now_ns() - start_ns);
   spin(now_ns() - start_ns);
}

/* The stall from two places in turn, whose stacks differ in one return address and nothing else. */
static void
two_stalls(int frame)
{
   static volatile int last;

   use(heavy, (float)options.amount);
   draw_full();
   if (frame % 2) {
      last = 1;
      touch_busy_buffer();
      last += 1;
   } else {
      last = 0;
      touch_busy_buffer();
      last *= 3;
   }
   (void)last;
}

/* The program's own queries around the first draw, and none around the second. */
static void
queries(int frame)
{
   static uint64_t wrong_counts;
   GLuint names[2], samples;
   GLuint64 elapsed_ns;
   uint64_t start_ns = now_ns();

   use(heavy, (float)options.amount);
   glGenQueries(2, names);
   glBeginQuery(GL_TIME_ELAPSED, names[0]);
   glBeginQuery(GL_SAMPLES_PASSED, names[1]);
   draw_full();
   glEndQuery(GL_SAMPLES_PASSED);
   glEndQuery(GL_TIME_ELAPSED);
   glGetQueryObjectui64v(names[0], GL_QUERY_RESULT, &elapsed_ns);
   glGetQueryObjectuiv(names[1], GL_QUERY_RESULT, &samples);
   glDeleteQueries(2, names);

   static uint64_t total_elapsed_ns;
   planted(frame, now_ns() - start_ns);
   total_elapsed_ns += frame ? elapsed_ns : 0;
   wrong_counts += samples != (GLuint)(options.size * options.size);
   use(flat, 0);
   draw_full();

   if (frame && frame == options.frames - 1) {
      result("elapsed_ns", total_elapsed_ns / frame);
      result("wrong_counts", wrong_counts);
   }
}

/* Blends, blits and uploads, and hashes every frame's pixels. */
static void
image(int frame)
{
   static uint64_t hash = 1, distinct;
   size_t size = (size_t)options.size * options.size * 4;
   uint8_t *pixels = malloc(size);
   uint8_t patch[16 * 16 * 4];

   glBindFramebuffer(GL_FRAMEBUFFER, target);
   use(flat, (float)frame / 16);
   draw_full();
   memset(patch, 40 * frame, sizeof(patch));
   glTexSubImage2D(GL_TEXTURE_2D, 0, 8, 8, 16, 16, GL_RGBA, GL_UNSIGNED_BYTE, patch);
   glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
   glBlitFramebuffer(0, 0, options.size, options.size, 0, 0, options.size, options.size,
                     GL_COLOR_BUFFER_BIT, GL_NEAREST);
   glBindFramebuffer(GL_FRAMEBUFFER, 0);
   use(heavy, (float)(frame + 1));
   draw_full();

   glReadPixels(0, 0, options.size, options.size, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
   for (size_t i = 0; i < size; i++) {
      hash = (hash ^ pixels[i]) * UINT64_C(0x100000001b3);
      distinct += i >= 4 && pixels[i] != pixels[i - 4];
   }
   free(pixels);

   if (frame == options.frames - 1) {
      result("hash", hash);
      result("edges", distinct);
   }
}

static void
set_up_compute(void)
{
   const char *source = "#version 430\nlayout(local_size_x = 64) in;\n"
                        "layout(std430, binding = 0) buffer Out { float values[]; };\n"
                        "void main() { values[gl_GlobalInvocationID.x] += 1.0; }\n";
   GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source);

   glGenBuffers(1, &buffer);
   glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
   glBufferData(GL_SHADER_STORAGE_BUFFER, 4096, NULL, GL_DYNAMIC_COPY);
   glUseProgram(program);
   result("compute_program", program);
}

static void
compute(int frame)
{
   (void)frame;
   glDispatchCompute(16, 1, 1);
}

/* More separate uploads than fit in front of one command buffer. */
static void
small_uploads(int frame)
{
   static const uint8_t texels[4 * 4 * 4];

   (void)frame;
   for (int i = 0; i < options.amount; i++)
      glTexSubImage2D(GL_TEXTURE_2D, 0, i % 32 * 4, i / 32 * 4, 4, 4, GL_RGBA, GL_UNSIGNED_BYTE,
                      texels);
   draw_tiny();
}

static void
new_buffers(int frame)
{
   (void)frame;
   for (int i = 0; i < options.amount; i++) {
      GLuint made;

      glGenBuffers(1, &made);
      glBindBuffer(GL_COPY_WRITE_BUFFER, made);
      glBufferData(GL_COPY_WRITE_BUFFER, 64, NULL, GL_STATIC_DRAW);
      glDeleteBuffers(1, &made);
   }
   draw_tiny();
}

/* Mesa draws the first triangle when the state changes, and the second at the swap. */
static void
immediate(int frame)
{
   (void)frame;
   glUseProgram(0);
   for (int i = 0; i < 2; i++) {
      glShadeModel(i ? GL_SMOOTH : GL_FLAT);
      glBegin(GL_TRIANGLES);
      glVertex2i(-1, -1);
      glVertex2i(1, -1);
      glVertex2i(0, 1);
      glEnd();
   }
}

const struct scene feature_scenes[] = {
   {"immediate", 0, set_up, immediate, NULL},
   {"multidraw", 0, set_up, multidraw, NULL},
   {"pixel-paths", 0, set_up, pixel_paths, NULL},
   {"late-bitmap", 0, set_up, late_bitmap, NULL},
   {"labels", 0, set_up_labels, labels, NULL},
   {"numbered-groups", 1000, set_up, numbered_groups, NULL},
   {"stall", 100, set_up_stall, stall, NULL},
   {"stall-then-work", 100, set_up_stall, stall_then_work, NULL},
   {"two-stalls", 100, set_up_stall, two_stalls, NULL},
   {"queries", 100, set_up, queries, NULL},
   {"image", 0, set_up, image, NULL},
   {"compute", 0, set_up_compute, compute, NULL},
   {"new-buffers", 7, set_up, new_buffers, NULL},
   {"small-uploads", 200, set_up, small_uploads, NULL},
   {0},
};
