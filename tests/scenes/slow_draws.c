/* SPDX-License-Identifier: MIT */

/* Scenes that each take one slow path in their draws or shaders. With --text mended they follow the
 * finding's advice.
 */

#include <stdio.h>
#include <string.h>

#include "scene.h"

#define PROGRAMS     16
#define MAX_PROGRAMS 512
#define VERTICES     24000
#define SIDE         256

static GLuint programs[MAX_PROGRAMS], targets[2];
/* All 0, so that they draw nothing. */
static float vertices[VERTICES][16];

static void
set_up(void)
{
   use(make_flat_program(), 0);
   bind_triangles();
}

/* Its source is new, so that no cache has it. */
static GLuint
make_new_program(void)
{
   char body[160];

   snprintf(body, sizeof(body), "color = vec4(sin(p * %u.0), cos(p.x * u.x), 1.0);",
            (unsigned)(now_ns() % 10000000));
   return make_program(NULL, body);
}

static void
bind_buffer(GLenum target, size_t size, const void *data)
{
   GLuint buffer;

   glGenBuffers(1, &buffer);
   glBindBuffer(target, buffer);
   glBufferData(target, (GLsizeiptr)size, data, GL_STATIC_DRAW);
}

static void
client_arrays(int frame)
{
   if (!frame) {
      bind_buffer(GL_ARRAY_BUFFER, sizeof(vertices), vertices);
      if (!mended())
         glBindBuffer(GL_ARRAY_BUFFER, 0);
      glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, sizeof(*vertices),
                            mended() ? NULL : vertices);
   }
   for (int i = 0; i < options.amount; i++)
      glDrawArrays(GL_TRIANGLES, 0, VERTICES / 8);
}

static void
primitive_conversion(int frame)
{
   static GLushort indices[VERTICES];

   if (!frame) {
      bind_buffer(GL_ARRAY_BUFFER, sizeof(vertices), vertices);
      glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
      bind_buffer(GL_ELEMENT_ARRAY_BUFFER, sizeof(indices), indices);
   }
   for (int i = 0; i < options.amount; i++)
      glDrawElements(mended() ? GL_TRIANGLES : GL_QUADS, mended() ? 6 : 4, GL_UNSIGNED_SHORT, NULL);
}

static void
small_draws(__attribute__((unused)) int frame)
{
   for (int i = 0; !mended() && i < options.amount; i++) {
      glUniform4f(0, (float)i, 0, 0, 0);
      draw_tiny();
   }
   if (mended())
      glDrawArraysInstanced(GL_TRIANGLES, 3, 3, options.amount);
}

static void
large_uniform_block(int frame)
{
   static GLint location;

   if (!frame) {
      char source[256];

      snprintf(source, sizeof(source),
               "#version 140\n%s\nuniform vec4 u; in vec2 position;\n"
               "void main() { gl_Position = vec4(position, 0, 1) + bones[int(u.x) %% 240] * u; }",
               mended() ? "uniform Bones { mat4 bones[240]; };" : "uniform mat4 bones[240];");
      programs[0] =
         link_program(source, "#version 140\nout vec4 color; void main() { color = vec4(1); }");
      glUseProgram(programs[0]);
      location = glGetUniformLocation(programs[0], "u");
      glGenBuffers(1, targets);
      glBindBufferBase(GL_UNIFORM_BUFFER, 0, targets[0]);
      glBufferData(GL_UNIFORM_BUFFER, 240 * sizeof(*vertices), vertices, GL_STATIC_DRAW);
   }
   for (int i = 0; i < options.amount; i++) {
      glUniform4f(location, (float)i, 0, 0, 0);
      draw_tiny();
   }
}

static void
program_switches(int frame)
{
   for (int i = 0; !frame && i < PROGRAMS; i++)
      programs[i] = make_new_program();
   if (!strcmp(options.text, "blended"))
      glEnable(GL_BLEND);
   for (int i = 0; i < options.amount; i++) {
      glUseProgram(programs[mended() ? i * PROGRAMS / options.amount : i % PROGRAMS]);
      draw_tiny();
   }
}

/* With --text blur, each draw reads what the last one drew. */
static void
target_switches(int frame)
{
   static GLint textures[2];

   for (int i = 0; !frame && i < 2; i++) {
      targets[i] = make_target(SIDE);
      glGetIntegerv(GL_TEXTURE_BINDING_2D, &textures[i]);
      glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
   }
   if (!frame && !strcmp(options.text, "blur"))
      use(make_textured_program(), 0);
   for (int i = 0; i < options.amount; i++) {
      int target = mended() ? 2 * i / options.amount : i % 2;

      glBindFramebuffer(GL_FRAMEBUFFER, targets[target]);
      glBindTexture(GL_TEXTURE_2D, (GLuint)textures[!target]);
      draw_tiny();
   }
   glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

static void
software_fallback(__attribute__((unused)) int frame)
{
   static const GLubyte glyph[32] = {0xff};

   if (mended()) {
      glDrawArraysInstanced(GL_TRIANGLES, 3, 3, 2 * options.amount);
      return;
   }
   glUseProgram(0);
   for (int i = 0; i < options.amount; i++) {
      glColor3ub((GLubyte)i, 0, 255);
      glWindowPos2i(i, i);
      glBitmap(8, 8, 0, 0, 8, 0, glyph);
   }
}

/* The layers are opaque, so only the last is seen. */
static void
overdraw(int frame)
{
   if (!frame)
      use(make_heavy_program(), 8);
   for (int i = 0; i < (mended() ? 1 : options.amount); i++)
      draw_full();
}

static int
programs_needed(void)
{
   return options.frames / options.amount + 1 < MAX_PROGRAMS ? options.frames / options.amount + 1
                                                             : MAX_PROGRAMS;
}

static void
late_compile(int frame)
{
   for (int i = 0; i < programs_needed(); i++) {
      if (frame == (mended() ? 0 : i * options.amount)) {
         glUseProgram(programs[i] = make_new_program());
         draw_full();
      }
   }
   draw_full();
}

static void
draw_with_alpha_test(GLuint program)
{
   glUseProgram(program);
   glEnable(GL_ALPHA_TEST);
   draw_full();
   glDisable(GL_ALPHA_TEST);
}

static void
recompile(int frame)
{
   glAlphaFunc(GL_GREATER, 0.5f);
   for (int i = 0; !frame && i < programs_needed(); i++) {
      glUseProgram(programs[i] = make_new_program());
      draw_full();
      if (mended())
         draw_with_alpha_test(programs[i]);
   }
   draw_with_alpha_test(programs[frame / options.amount % MAX_PROGRAMS]);
}

static void
context_switches(void)
{
   struct surface *surfaces[2];

   for (int i = 0; i < 2; i++) {
      surfaces[i] = surface_create();
      set_up();
   }

   uint64_t start_ns = 0;
   for (int frame = 0; frame < options.frames; frame++) {
      for (int i = 0; i < options.amount; i++) {
         if (!mended() || !(frame | i))
            surface_make_current(surfaces[mended() || i % 2]);
         draw_tiny();
      }
      surface_end_frame(surfaces[1]);
      start_ns = frame ? start_ns : now_ns();
   }
   result("frame_ns", (now_ns() - start_ns) / (uint64_t)(options.frames - 1));
}

static void
slow_blit(int frame)
{
   for (int i = 0; !frame && i < 2; i++) {
      GLuint depth;

      glGenRenderbuffers(1, &depth);
      glBindRenderbuffer(GL_RENDERBUFFER, depth);
      glRenderbufferStorage(GL_RENDERBUFFER,
                            i || mended() ? GL_DEPTH_COMPONENT32F : GL_DEPTH32F_STENCIL8, 64, 64);
      targets[i] = make_target(64);
      glBindFramebuffer(GL_FRAMEBUFFER, targets[i]);
      glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, depth);
   }
   glBindFramebuffer(GL_READ_FRAMEBUFFER, targets[0]);
   glBindFramebuffer(GL_DRAW_FRAMEBUFFER, targets[1]);
   for (int i = 0; i < options.amount; i++)
      glBlitFramebuffer(0, 0, 64, 64, 0, 0, 64, 64, GL_DEPTH_BUFFER_BIT, GL_NEAREST);
   glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

static void
cpu_hotspot(int frame)
{
   static GLint program;

   if (!frame)
      glGetIntegerv(GL_CURRENT_PROGRAM, &program);
   for (int left = mended() ? !frame : options.amount; left; left--)
      glGetUniformLocation((GLuint)program, "a_uniform_that_the_program_does_not_have[3]");
   draw_tiny();
}

const struct scene slow_draw_scenes[] = {
   {"slow-client-arrays", 40, set_up, client_arrays, NULL},
   {"slow-primitive-conversion", 200, set_up, primitive_conversion, NULL},
   {"slow-small-draws", 6000, set_up, small_draws, NULL},
   {"slow-large-uniform-block", 1000, set_up, large_uniform_block, NULL},
   {"slow-program-switches", 1000, set_up, program_switches, NULL},
   {"slow-target-switches", 200, set_up, target_switches, NULL},
   {"slow-software-fallback", 60, set_up, software_fallback, NULL},
   {"slow-overdraw", 12, set_up, overdraw, NULL},
   {"slow-late-compile", 8, set_up, late_compile, NULL},
   {"slow-recompile", 8, set_up, recompile, NULL},
   {"slow-context-switches", 40, NULL, NULL, context_switches},
   {"slow-slow-blit", 60, set_up, slow_blit, NULL},
   {"slow-cpu-hotspot", 200000, set_up, cpu_hotspot, NULL},
   {0},
};
