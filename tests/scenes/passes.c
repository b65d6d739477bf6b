/* SPDX-License-Identifier: MIT */

/* Frames that mix draws with the other kinds of GPU work.
 *
 * --text lists a frame's steps in order, such as "point,compute". Each is in a debug group of its
 * name. The scene also times each step alone, between two glFinish calls, in every other frame.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene.h"

#define MAX_STEPS 16
#define SAMPLES   4

struct step {
   const char *name;
   void (*set_up)(void);
   void (*run)(void);
};

static GLuint flat, heavy, kernel;
static GLuint cleared, blit_source, blit_target, multisampled, resolved, offscreen;
static GLuint copy_source, copy_target, mipmapped, buffers[2];

/* Of the images that the steps work on. */
static int
side(void)
{
   return 4 * options.size;
}

static GLuint
make_texture(int levels)
{
   GLuint texture;

   glGenTextures(1, &texture);
   glBindTexture(GL_TEXTURE_2D, texture);
   glTexStorage2D(GL_TEXTURE_2D, levels, GL_RGBA8, side(), side());
   return texture;
}

static void
point(void)
{
   use(flat, 0);
   glDrawArrays(GL_POINTS, 3, 1);
}

static void
fill(void)
{
   use(heavy, (float)options.amount);
   draw_full();
}

static void
set_up_offscreen(void)
{
   offscreen = make_target(options.size);
}

static void
point_offscreen(void)
{
   glBindFramebuffer(GL_FRAMEBUFFER, offscreen);
   point();
   glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

static void
set_up_compute(void)
{
   const char *source = "#version 430\n"
                        "layout(local_size_x = 1024) in;\n"
                        "layout(std430, binding = 0) buffer Out { vec2 values[]; };\n"
                        "uniform vec4 u;\n"
                        "void main() {\n"
                        "   vec2 p = vec2(gl_GlobalInvocationID.x) * 1e-4, v = p;\n"
                        "   for (int i = 0; i < int(u.x); i++) v = sin(v.yx * 3.0 + p);\n"
                        "   values[gl_LocalInvocationIndex] = v;\n"
                        "}\n";
   GLuint shader = glCreateShader(GL_COMPUTE_SHADER), buffer;

   glShaderSource(shader, 1, &source, NULL);
   glCompileShader(shader);
   kernel = glCreateProgram();
   glAttachShader(kernel, shader);
   glLinkProgram(kernel);
   glGenBuffers(1, &buffer);
   glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
   glBufferData(GL_SHADER_STORAGE_BUFFER, 1024 * sizeof(float[2]), NULL, GL_DYNAMIC_COPY);
}

/* As much work as fill(). */
static void
compute(void)
{
   use(kernel, (float)options.amount);
   glDispatchCompute((options.size * options.size + 1023) / 1024, 1, 1);
}

static void
barrier(void)
{
   glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

static void
set_up_clear(void)
{
   cleared = make_target(2 * side());
}

static void
clear(void)
{
   glBindFramebuffer(GL_FRAMEBUFFER, cleared);
   glClear(GL_COLOR_BUFFER_BIT);
   glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

static void
blit_between(GLuint source, int source_side, GLuint target, GLenum filter)
{
   glBindFramebuffer(GL_READ_FRAMEBUFFER, source);
   glBindFramebuffer(GL_DRAW_FRAMEBUFFER, target);
   glBlitFramebuffer(0, 0, source_side, source_side, 0, 0, side(), side(), GL_COLOR_BUFFER_BIT,
                     filter);
   glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

static void
set_up_blit(void)
{
   blit_source = make_target(side());
   blit_target = make_target(side());
}

/* It scales, so that it cannot become a copy. */
static void
blit(void)
{
   blit_between(blit_source, side() - 1, blit_target, GL_LINEAR);
}

static void
set_up_resolve(void)
{
   GLuint samples;

   glGenRenderbuffers(1, &samples);
   glBindRenderbuffer(GL_RENDERBUFFER, samples);
   glRenderbufferStorageMultisample(GL_RENDERBUFFER, SAMPLES, GL_RGBA8, side(), side());
   glGenFramebuffers(1, &multisampled);
   glBindFramebuffer(GL_FRAMEBUFFER, multisampled);
   glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, samples);
   resolved = make_target(side());
}

static void
resolve(void)
{
   blit_between(multisampled, side(), resolved, GL_NEAREST);
}

static void
set_up_copy(void)
{
   copy_source = make_texture(1);
   copy_target = make_texture(1);
}

static void
copy(void)
{
   for (int i = 0; i < 16; i++)
      glCopyImageSubData(copy_source, GL_TEXTURE_2D, 0, 0, 0, 0, copy_target, GL_TEXTURE_2D, 0, 0,
                         0, 0, side(), side(), 1);
}

static void
set_up_small_copy(void)
{
   glGenBuffers(2, buffers);
   glBindBuffer(GL_COPY_READ_BUFFER, buffers[0]);
   glBufferData(GL_COPY_READ_BUFFER, 64, NULL, GL_STREAM_COPY);
   glBindBuffer(GL_COPY_WRITE_BUFFER, buffers[1]);
   glBufferData(GL_COPY_WRITE_BUFFER, 64, NULL, GL_STREAM_COPY);
}

static void
small_copy(void)
{
   glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, 64);
}

static void
stream(void)
{
   for (int i = 0; i < 1000; i++) {
      small_copy();
      point();
   }
}

static void
set_up_mipmaps(void)
{
   mipmapped = make_texture(4);
}

static void
mipmaps(void)
{
   glBindTexture(GL_TEXTURE_2D, mipmapped);
   for (int i = 0; i < 4; i++)
      glGenerateMipmap(GL_TEXTURE_2D);
}

/* The time is in the source, so that no cache on either side has seen it. */
static void
compile(void)
{
   char body[256];

   for (int i = 0; i < 4; i++) {
      snprintf(body, sizeof(body), "color = vec4(sin(p * 2.%09d), cos(p.yx * u.x) * exp(p));",
               (int)(now_ns() % 1000000000));
      glDeleteProgram(make_program(NULL, body));
   }
}

static const struct step known_steps[] = {
   {"point", NULL, point},
   {"fill", NULL, fill},
   {"offscreen", set_up_offscreen, point_offscreen},
   {"compute", set_up_compute, compute},
   {"barrier", NULL, barrier},
   {"clear", set_up_clear, clear},
   {"blit", set_up_blit, blit},
   {"resolve", set_up_resolve, resolve},
   {"copy", set_up_copy, copy},
   {"small-copy", set_up_small_copy, small_copy},
   {"stream", set_up_small_copy, stream},
   {"mipmaps", set_up_mipmaps, mipmaps},
   {"compile", NULL, compile},
   {0},
};

static struct {
   const struct step *step;
   uint64_t least_ns;
} steps[MAX_STEPS];
static unsigned step_count;

static void
set_up_steps(void)
{
   char *names = strdup(options.text);

   flat = make_flat_program();
   heavy = make_heavy_program();
   for (char *name = strtok(names, ","); name; name = strtok(NULL, ",")) {
      const struct step *step = known_steps;

      while (step->name && strcmp(step->name, name) != 0)
         step++;
      if (!step->name || step_count == MAX_STEPS)
         fail("reading the steps");
      if (step->set_up)
         step->set_up();
      steps[step_count].step = step;
      steps[step_count++].least_ns = UINT64_MAX;
   }
   free(names);
}

static void
run_steps(int frame)
{
   bool alone = frame % 2;

   for (unsigned i = 0; i < step_count; i++) {
      if (alone)
         glFinish();

      uint64_t start_ns = now_ns();
      glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, steps[i].step->name);
      steps[i].step->run();
      glPopDebugGroup();
      if (alone) {
         glFinish();
         uint64_t took_ns = now_ns() - start_ns;
         steps[i].least_ns = took_ns < steps[i].least_ns ? took_ns : steps[i].least_ns;
      }
      if (frame == options.frames - 1)
         result(steps[i].step->name, steps[i].least_ns);
   }
}

static void
set_up_one_slow_frame(void)
{
   heavy = make_heavy_program();
   flat = make_heavy_program();
   set_up_offscreen();
}

/* The window's pass is steadily the more expensive. The other costs more in all, through a single
 * frame. */
static void
one_slow_frame(int frame)
{
   fill();
   glBindFramebuffer(GL_FRAMEBUFFER, offscreen);
   use(flat, frame == 3 ? (float)(options.amount * options.frames * 10) : 1);
   draw_full();
   glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

/* The first context swaps once, and is then left alive while the second does the work. */
static void
splash(void)
{
   struct surface *surface = surface_create();

   heavy = make_heavy_program();
   if (!strcmp(options.text, "fill"))
      fill();
   else
      glClear(GL_COLOR_BUFFER_BIT);
   surface_end_frame(surface);

   surface = surface_create();
   flat = make_flat_program();
   for (int i = 0; i < options.frames; i++) {
      point();
      surface_end_frame(surface);
   }
}

const struct scene pass_scenes[] = {
   {"steps", 200, set_up_steps, run_steps, NULL},
   {"one-slow-frame", 60, set_up_one_slow_frame, one_slow_frame, NULL},
   {"splash", 200, NULL, NULL, splash},
   {0},
};
