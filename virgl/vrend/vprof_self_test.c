/* SPDX-License-Identifier: MIT */

/* Finds out whether timestamps around a draw measure that draw.
 *
 * A tiled GPU runs a whole pass tile by tile, so there they see one tile's worth
 * at best. The test draws a light and a heavy load in one pass, and asks whether
 * the stamps tell them apart and explain most of the time that the pass took.
 */

#include "vprof_gl.h"

#include <stdio.h>

#include "vrend_renderer.h"

#include "virgl/core/vprof_host_clock.h"
#include "virgl/core/vprof_sample.h"

#define SIZE          256
#define HEAVY_FACTOR  8
#define MIN_RUN_NS    (4 * VPROF_MS) /* to dwarf the time that a submit takes */
#define MAX_INSTANCES 16384
#define TRIES         8

static const char vertex_source[] = "void main() {\n"
                                    "   gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, "
                                    "gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);\n"
                                    "}\n";

static const char fragment_source[] = "out mediump vec4 color;\n"
                                      "void main() { color = vec4(0.004); }\n";

struct result {
   uint64_t light_ns, heavy_ns, wall_ns;
};

static void
attach(GLuint program, GLenum stage, const char *source)
{
   const char *parts[] = {epoxy_is_desktop_gl() ? "#version 140\n" : "#version 300 es\n", source};
   GLuint shader = glCreateShader(stage);

   glShaderSource(shader, 2, parts, NULL);
   glCompileShader(shader);
   glAttachShader(program, shader);
}

/* The context shares nothing, so all of this goes when it does. */
static bool
set_up(void)
{
   GLuint program = glCreateProgram(), renderbuffer, framebuffer, vertex_array;

   attach(program, GL_VERTEX_SHADER, vertex_source);
   attach(program, GL_FRAGMENT_SHADER, fragment_source);
   glLinkProgram(program);
   glUseProgram(program);

   glGenRenderbuffers(1, &renderbuffer);
   glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
   glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, SIZE, SIZE);
   glGenFramebuffers(1, &framebuffer);
   glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
   glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
   glGenVertexArrays(1, &vertex_array);
   glBindVertexArray(vertex_array);

   /* Blending keeps a driver from skipping what is drawn over. */
   glEnable(GL_BLEND);
   glBlendFunc(GL_ONE, GL_ONE);

   glViewport(0, 0, 1, 1);
   glDrawArraysInstanced(GL_TRIANGLES, 0, 3, 1);
   glFinish();
   return glGetError() == GL_NO_ERROR;
}

static struct result
measure(const GLuint queries[3], GLsizei instances)
{
   vprof_host_time start = vprof_host_now();
   GLuint64 stamps[3] = {0};

   glQueryCounter(queries[0], GL_TIMESTAMP);
   glViewport(0, 0, SIZE, SIZE / HEAVY_FACTOR);
   glDrawArraysInstanced(GL_TRIANGLES, 0, 3, instances);
   glQueryCounter(queries[1], GL_TIMESTAMP);
   glViewport(0, 0, SIZE, SIZE);
   glDrawArraysInstanced(GL_TRIANGLES, 0, 3, instances);
   glQueryCounter(queries[2], GL_TIMESTAMP);
   glFinish();

   uint64_t wall_ns = vprof_host_now().ns - start.ns;
   for (unsigned i = 0; i < 3; i++)
      glGetQueryObjectui64v(queries[i], GL_QUERY_RESULT, &stamps[i]);

   uint64_t mask = vprof_timer_mask(vprof_gl.timestamp_bits);
   return (struct result){(stamps[1] - stamps[0]) & mask, (stamps[2] - stamps[1]) & mask, wall_ns};
}

/* A thread that is preempted in a tiler's last tile makes the heavy load seem to take all of the
 * time, but the light one then has none of it.
 */
static bool
stamps_explain(const struct result *result)
{
   return result->heavy_ns <= result->wall_ns && result->light_ns < result->heavy_ns / 3 &&
          result->light_ns > result->heavy_ns / HEAVY_FACTOR / 3 &&
          result->light_ns + result->heavy_ns >= result->wall_ns / 3 * 2;
}

static bool
run(void)
{
   GLuint queries[3];
   GLsizei instances = 1;

   glGenQueries(3, queries);
   for (unsigned tries = 0; tries < TRIES;) {
      struct result result = measure(queries, instances);

      if (result.wall_ns < MIN_RUN_NS && instances < MAX_INSTANCES)
         instances *= 4;
      else if (stamps_explain(&result))
         return true;
      else
         tries++;
   }
   return false;
}

bool
vprof_self_test(void)
{
   int version = epoxy_gl_version();
   struct virgl_gl_ctx_param parameters = {.major_ver = version / 10, .minor_ver = version % 10};

   if (epoxy_is_desktop_gl() && version < 31)
      return false;

   virgl_gl_context context = vrend_clicbs->create_gl_context(0, &parameters);
   if (!context)
      return false;

   bool immediate = !vrend_clicbs->make_current(context) && set_up() && run();
   vrend_renderer_force_ctx_0();
   vrend_clicbs->destroy_gl_context(context);
   return immediate;
}
