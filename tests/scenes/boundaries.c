/* SPDX-License-Identifier: MIT */

/* Scenes whose frames are not plain to see, and whose time or uploads are not. */

#include <stdlib.h>

#include "scene.h"

#define MAPPED_BYTES (1 << 16)

static void
set_up_flat(void)
{
   use(make_flat_program(), 0);
}

/* It draws and waits `amount` times before its first frame. */
static void
set_up_loading(void)
{
   set_up_flat();
   for (int i = 0; i < options.amount; i++) {
      draw_tiny();
      glFinish();
   }
}

static void
frame_of_one_draw(int number)
{
   (void)number;
   draw_tiny();
}

static void
frame_of_flushes(int number)
{
   (void)number;
   for (int i = 0; i < options.amount; i++) {
      draw_tiny();
      glFlush();
   }
}

/* A context that draws and flushes twice as often as the window, which comes later, swaps. */
static void
worker(void)
{
   struct surface *loader = surface_create();

   set_up_flat();
   for (int i = 0; i < 2 * options.frames; i++)
      frame_of_flushes(i);

   struct surface *window = surface_create();
   set_up_flat();
   for (int i = 0; i < options.frames; i++) {
      draw_tiny();
      surface_end_frame(window);
   }
   surface_destroy(window);
   surface_make_current(loader);
   surface_destroy(loader);
}

/* Frames 5 to 9 have a buffer mapped coherently. */
static void
frame_with_mapping(int number)
{
   const GLbitfield flags = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
   static GLuint buffer;

   if (number == 5) {
      glGenBuffers(1, &buffer);
      glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
      glBufferStorage(GL_COPY_WRITE_BUFFER, MAPPED_BYTES, NULL, flags);
      if (!glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, MAPPED_BYTES, flags))
         fail("the mapping");
   }
   if (number == 9)
      glDeleteBuffers(1, &buffer);
   draw_tiny();
}

/* Mesa copies these vertices into a buffer of its own. */
static void
frame_of_immediate_mode(int number)
{
   static const float vertices[30000][2];

   (void)number;
   glBindBuffer(GL_ARRAY_BUFFER, 0);
   glBegin(GL_TRIANGLES);
   for (int i = 0; i < options.amount; i++)
      glVertex2fv(vertices[i]);
   glEnd();
}

const struct scene boundary_scenes[] = {
   {"loading", 5, set_up_loading, frame_of_one_draw, NULL},
   {"flushes", 4, set_up_flat, frame_of_flushes, NULL},
   {.name = "early-worker", .amount = 1, .run = worker},
   {"mapping", 1, set_up_flat, frame_with_mapping, NULL},
   {"immediate-mode", 30000, set_up_flat, frame_of_immediate_mode, NULL},
   {0},
};
