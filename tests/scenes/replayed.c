/* SPDX-License-Identifier: MIT */

/* A scene to trace and replay. It prints the numbers of its objects.
 *
 * With the debug group cut out of the trace, a replay gives each object another number.
 */

#include <stdio.h>
#include <string.h>

#include "scene.h"

/* More than one of glretrace's markers holds. */
#define LONG_SOURCE   5000
#define MANY_TEXTURES 1500

static void
use_up_names(void)
{
   GLuint names[40];

   glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "unused");
   glGenTextures(20, names);
   glGenBuffers(20, names);
   glGenFramebuffers(20, names);
   glGenProgramsARB(40, names);
   for (int i = 0; i < 20; i++)
      glCreateProgram();
   glPopDebugGroup();
}

static GLuint
make_pipeline(const char *key, int padding)
{
   static char fragment[LONG_SOURCE + 100];
   const char *vertex = "void main() { gl_Position = gl_Vertex; }", *source = fragment;
   GLuint pipeline;

   snprintf(fragment, sizeof(fragment), "void main() { gl_FragColor = vec4(%d.0); }%*s", padding,
            padding, "");
   GLuint program = glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &source);
   glGenProgramPipelines(1, &pipeline);
   glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT,
                      glCreateShaderProgramv(GL_VERTEX_SHADER, 1, &vertex));
   glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, program);
   result(key, program);
   return pipeline;
}

static void
make_assembly(void)
{
   const char *text = "!!ARBfp1.0\nMOV result.color, fragment.color;\nEND";
   GLuint program;

   glGenProgramsARB(1, &program);
   glBindProgramARB(GL_FRAGMENT_PROGRAM_ARB, program);
   glProgramStringARB(GL_FRAGMENT_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB, (GLsizei)strlen(text),
                      text);
   result("assembly", program);
}

static void
upload(GLuint texture, int width)
{
   static const uint32_t pixels[8];

   glBindTexture(GL_TEXTURE_2D, texture);
   glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

static void
renumbered(void)
{
   static GLuint textures[MANY_TEXTURES];
   struct surface *surface = surface_create();
   GLuint buffer;

   use_up_names();
   glDeleteProgram(make_program(NULL, "color = u;"));
   GLuint program = make_heavy_program(), target = make_target(64);
   GLuint pipelines[] = {make_pipeline("short", 1), make_pipeline("long", LONG_SOURCE)};
   make_assembly();
   glGenTextures(MANY_TEXTURES, textures);
   glCreateBuffers(1, &buffer);

   for (int i = 0; i < options.frames; i++) {
      upload(textures[1], 3);
      upload(textures[MANY_TEXTURES - 1], 5);
      glNamedBufferData(buffer, 7, "buffer", GL_STREAM_DRAW);

      glBindFramebuffer(GL_FRAMEBUFFER, target);
      use(program, 100);
      draw_full();
      glBindFramebuffer(GL_FRAMEBUFFER, 0);
      glUseProgram(0);
      for (int j = 0; j < 2; j++) {
         glBindProgramPipeline(pipelines[j]);
         draw_tiny();
      }
      glBindProgramPipeline(0);
      glEnable(GL_FRAGMENT_PROGRAM_ARB);
      draw_tiny();
      glDisable(GL_FRAGMENT_PROGRAM_ARB);
      surface_end_frame(surface);
   }

   /* glretrace flushes before it changes context, and finishes after the last call. */
   glFlush();
   surface_release(surface);
   surface_make_current(surface);
   glClear(GL_COLOR_BUFFER_BIT);
   glFinish();

   result("program", program);
   result("framebuffer", target);
   result("texture", textures[1]);
   result("buffer", buffer);
}

const struct scene replayed_scenes[] = {
   {"renumbered", 1, NULL, NULL, renumbered},
   {0},
};
