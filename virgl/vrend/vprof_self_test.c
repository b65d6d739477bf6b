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

#define HEAVY_FACTOR  8
#define MIN_RUN_NS    (4 * VPROF_MS) /* to dwarf the time that a submit takes */
#define MAX_INSTANCES 16384
#define TRIES         8
#define LATENCY_TRIES 4 /* the first compiles */

static const char vertex_source[] = "void main() {\n"
                                    "   gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, "
                                    "gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);\n"
                                    "}\n";

static const char fragment_source[] = "out mediump vec4 color;\n"
                                      "void main() { color = vec4(0.004); }\n";

struct objects {
   GLuint program, renderbuffer, framebuffer, vertex_array, queries[3];
};

struct result {
   uint64_t light_ns, heavy_ns, wall_ns;
};

/* A pass that fits in one tile is timed rightly anywhere, and a GPU's may hold 3 MiB. */
static GLsizei
target_size(void)
{
   return vprof_gl.software ? 256 : 2048;
}

static void
attach(GLuint program, GLenum stage, const char *source)
{
   const char *parts[] = {epoxy_is_desktop_gl() ? "#version 140\n" : "#version 300 es\n", source};
   GLuint shader = glCreateShader(stage);

   glShaderSource(shader, 2, parts, NULL);
   glCompileShader(shader);
   glAttachShader(program, shader);
   glDeleteShader(shader);
}

static bool
set_up(struct objects *objects)
{
   GLuint program = objects->program = glCreateProgram();

   attach(program, GL_VERTEX_SHADER, vertex_source);
   attach(program, GL_FRAGMENT_SHADER, fragment_source);
   glLinkProgram(program);
   glUseProgram(program);

   glGenRenderbuffers(1, &objects->renderbuffer);
   glBindRenderbuffer(GL_RENDERBUFFER, objects->renderbuffer);
   glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, target_size(), target_size());
   glGenFramebuffers(1, &objects->framebuffer);
   glBindFramebuffer(GL_FRAMEBUFFER, objects->framebuffer);
   glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                             objects->renderbuffer);
   glGenVertexArrays(1, &objects->vertex_array);
   glBindVertexArray(objects->vertex_array);
   glGenQueries(3, objects->queries);

   /* Blending keeps a driver from skipping what is drawn over. */
   glEnable(GL_BLEND);
   glBlendFunc(GL_ONE, GL_ONE);
   return glGetError() == GL_NO_ERROR;
}

/* QEMU shares every context's objects with its own, so they would outlive this one. */
static void
tear_down(const struct objects *objects)
{
   glDeleteQueries(3, objects->queries);
   glDeleteVertexArrays(1, &objects->vertex_array);
   glDeleteFramebuffers(1, &objects->framebuffer);
   glDeleteRenderbuffers(1, &objects->renderbuffer);
   glUseProgram(0);
   glDeleteProgram(objects->program);
}

static struct result
measure(const GLuint queries[3], GLsizei instances)
{
   vprof_host_time start = vprof_host_now();
   GLuint64 stamps[3] = {0};

   glQueryCounter(queries[0], GL_TIMESTAMP);
   glViewport(0, 0, target_size(), target_size() / HEAVY_FACTOR);
   glDrawArraysInstanced(GL_TRIANGLES, 0, 3, instances);
   glQueryCounter(queries[1], GL_TIMESTAMP);
   glViewport(0, 0, target_size(), target_size());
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
stamps_explain(const struct result *result, uint64_t late_ns)
{
   return result->heavy_ns <= result->wall_ns && result->light_ns < result->heavy_ns / 3 &&
          result->light_ns > result->heavy_ns / HEAVY_FACTOR / 3 &&
          result->light_ns + result->heavy_ns >= vprof_minus(result->wall_ns, late_ns) / 3 * 2;
}

/* What any work takes, as while another program has the GPU. */
static uint64_t
latency_ns(void)
{
   uint64_t least_ns = UINT64_MAX;

   glViewport(0, 0, 1, 1);
   for (unsigned i = 0; i < LATENCY_TRIES; i++) {
      vprof_host_time start = vprof_host_now();

      glDrawArraysInstanced(GL_TRIANGLES, 0, 3, 1);
      glFinish();
      least_ns = vprof_min(least_ns, vprof_host_now().ns - start.ns);
   }
   return least_ns;
}

static bool
run(const GLuint queries[3])
{
   uint64_t late_ns = latency_ns();
   GLsizei instances = 1;

   for (unsigned tries = 0; tries < TRIES;) {
      struct result result = measure(queries, instances);

      if (result.wall_ns < late_ns + vprof_max(MIN_RUN_NS, late_ns) && instances < MAX_INSTANCES)
         instances *= 4;
      else if (stamps_explain(&result, late_ns))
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

   struct objects objects;
   bool current = !vrend_clicbs->make_current(context);
   bool immediate =
      current && set_up(&objects) && run(objects.queries) && glGetError() == GL_NO_ERROR;
   if (current)
      tear_down(&objects);
   vrend_renderer_force_ctx_0();
   vrend_clicbs->destroy_gl_context(context);
   return immediate;
}
