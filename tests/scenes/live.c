/* SPDX-License-Identifier: MIT */

/* Scenes for a test to attach to. They go on until a file tells them otherwise.
 *
 * --text names a folder. The file "stop" there ends the scene, and while "pause"
 * exists it draws nothing.
 */

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scene.h"

#define PAUSE_US 5000

static const char *
path_of(const char *name)
{
   static char path[PATH_MAX];

   snprintf(path, sizeof(path), "%s/%s", options.text, name);
   return path;
}

static bool
is_told(const char *name)
{
   return !access(path_of(name), F_OK);
}

static void
save(const char *name, const void *bytes, size_t size)
{
   FILE *file = fopen(path_of(name), "wb");

   if (!file || fwrite(bytes, 1, size, file) != size || fclose(file))
      fail("saving a file");
}

static bool
goes_on(void)
{
   if (is_told("pause"))
      save("paused", "", 0);
   while (is_told("pause") && !is_told("stop"))
      usleep(PAUSE_US);
   return !is_told("stop");
}

static void
save_image(const char *name)
{
   size_t size = (size_t)options.size * options.size * 4;
   void *pixels = malloc(size);

   glReadPixels(0, 0, options.size, options.size, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
   save(name, pixels, size);
   free(pixels);
}

/* With its shaders detached, GL has let go of the sources. */
static GLuint
make_sourceless_program(const char *fragment_body)
{
   GLuint program = make_program(NULL, fragment_body), shaders[2];

   glGetAttachedShaders(program, 2, NULL, shaders);
   glDetachShader(program, shaders[0]);
   glDetachShader(program, shaders[1]);
   return program;
}

static void
draw_textured(void)
{
   glClear(GL_COLOR_BUFFER_BIT);
   for (int i = 0; i < options.amount; i++)
      draw_full();
}

/* Context 0 stays idle. Context 1 sets its state once, so that a stub which left any would show. */
static void
steady(void)
{
   static const uint8_t texels[] = {255, 0, 0, 255, 0, 0, 255, 255, 9, 9, 9, 255, 200, 90, 0, 255};

   surface_create();
   make_sourceless_program("color = vec4(0.25); /* of the idle context */");

   struct surface *surface = surface_create();
   make_sourceless_program("color = vec4(0.5); /* never used */");
   GLuint program =
      link_program("#version 130\nin vec2 position; out vec2 p;\n"
                   "void main() { p = position; gl_Position = vec4(p, 0, 1); }",
                   "#version 130\nuniform sampler2D image; in vec2 p; out vec4 color;\n"
                   "void main() { color = texture(image, p); }");
   glObjectLabel(GL_PROGRAM, program, -1, "textured \033[31m");
   glUseProgram(program);
   glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
   glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);

   draw_textured();
   save_image("first");
   for (surface_end_frame(surface); goes_on(); surface_end_frame(surface))
      draw_textured();
   draw_textured();
   save_image("last");
   if (glGetError() != GL_NO_ERROR)
      fail("a GL call");
}

static void
draw_until(const char *name)
{
   struct surface *surface = surface_create();

   use(make_flat_program(), 0);
   for (; !is_told(name) && goes_on(); surface_end_frame(surface))
      draw_full();
}

/* It forks a child that makes a context of its own, and then becomes another program. */
static void
reborn(void)
{
   draw_until("fork");
   if (!fork()) {
      /* The X connection is the parent's. */
      execl("/proc/self/exe", "child", "steady", "--text", options.text, NULL);
      _exit(1);
   }
   if (!fork()) {
      while (!is_told("stop"))
         usleep(PAUSE_US);
      _exit(0);
   }
   draw_until("exec");
   execl("/proc/self/exe", "again", "steady", "--text", options.text, NULL);
   fail("exec");
}

/* Context 0 renders, and context 1, of the same share group, only swaps. */
static void
shared(void)
{
   struct surface *renderer = surface_create();

   use(make_heavy_program(), 20);
   struct surface *presenter = surface_create_sharing(renderer);

   for (int i = 0; i < options.frames; i++) {
      surface_make_current(renderer);
      for (int j = 0; j < options.amount; j++)
         draw_full();
      surface_make_current(presenter);
      glClear(GL_COLOR_BUFFER_BIT);
      surface_end_frame(presenter);
   }
}

const struct scene live_scenes[] = {
   {"steady", 3, NULL, NULL, steady},
   {"reborn", 1, NULL, NULL, reborn},
   {"shared", 5, NULL, NULL, shared},
   {0},
};
