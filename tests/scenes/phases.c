/* SPDX-License-Identifier: MIT */

/* Scenes whose frames are not all alike. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene.h"

#define TEXTURE_SIZE 2048
#define EVERY        25 /* frames */
#define PHASE_NS     (1000 * MS)

static GLuint flat, heavy;
static void *pixels;

static void
set_up(void)
{
   heavy = make_heavy_program();
   flat = make_flat_program();
}

static void
set_up_stutter(void)
{
   set_up();
   pixels = calloc((size_t)TEXTURE_SIZE * TEXTURE_SIZE, 4);
   make_target(TEXTURE_SIZE);
}

static void
upload_textures(void)
{
   for (int i = 0; i < 96; i++)
      glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, TEXTURE_SIZE, TEXTURE_SIZE, GL_RGBA, GL_UNSIGNED_BYTE,
                      pixels);
}

/* The time is in the source, so that no cache on either side has seen it. */
static void
compile_programs(void)
{
   for (int i = 0; i < 12; i++) {
      char body[256];

      snprintf(body, sizeof(body), "color = vec4(sin(p * %d.%06d), cos(p.yx * u.x) * exp(p));",
               i + 2, (int)(now_ns() / 1000 % 1000000));
      use(make_program(NULL, body), 1);
      draw_tiny();
   }
}

static void
shade(float rounds)
{
   use(heavy, rounds);
   draw_full();
}

/* The program is an old one, and only the blending is new. */
static void
blend_anew(int frame)
{
   static const GLenum factors[] = {GL_DST_COLOR, GL_SRC_COLOR, GL_DST_ALPHA, GL_CONSTANT_COLOR};

   for (unsigned i = 0; i < 4; i++) {
      glBlendFunc(factors[frame / EVERY % 4], factors[i]);
      use(heavy, 1);
      draw_tiny();
   }
}

/* Frames 12, 37 and so on have the cost that --text names. */
static void
stutter(int frame)
{
   const char *cost = frame % EVERY == EVERY / 2 ? options.text : "";

   if (!strcmp(cost, "upload"))
      upload_textures();
   else if (!strcmp(cost, "compile"))
      compile_programs();
   else if (!strcmp(cost, "app"))
      spin((uint64_t)options.amount * MS);
   else if (!strcmp(cost, "gpu"))
      shade(1500);
   else if (!strcmp(cost, "blend"))
      blend_anew(frame);
   use(flat, 0);
   draw_tiny();
}

/* Returns the length of all its frames but the first. */
static uint64_t
play_for(struct surface *surface, uint64_t ns, void (*frame)(void))
{
   uint64_t start_ns = 0;

   for (int i = 0; i < EVERY || now_ns() - start_ns < ns; i++) {
      glClear(GL_COLOR_BUFFER_BIT);
      frame();
      surface_end_frame(surface);
      start_ns = i ? start_ns : now_ns();
   }
   return now_ns() - start_ns;
}

static void
menu(void)
{
   spin(10 * MS);
}

static void
level(void)
{
   shade(300);
}

/* A quick menu and then a slow level, which with `--text anew` has a context of its own. */
static void
menu_and_level(void)
{
   struct surface *surface = surface_create();

   result("menu_ns", play_for(surface, PHASE_NS, menu));
   if (!strcmp(options.text, "anew")) {
      surface_destroy(surface);
      surface = surface_create();
   }
   set_up();
   result("level_ns", play_for(surface, 2 * PHASE_NS, level));
   surface_destroy(surface);
}

const struct scene phase_scenes[] = {
   {"stutter", 150, set_up_stutter, stutter, NULL},
   {"menu-and-level", 0, NULL, NULL, menu_and_level},
   {0},
};
