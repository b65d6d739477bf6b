/* SPDX-License-Identifier: MIT */

/* Scenes with one planted cost each. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "scene.h"

#define UPLOAD_SIZE 2048
#define HITCH_FRAME 150
#define SPIKE_FRAME 7

static GLuint flat, heavy, target;
static void *pixels;

static void
set_up_flat(void)
{
   flat = make_flat_program();
   use(flat, 0);
}

static void
set_up_heavy(void)
{
   flat = make_flat_program();
   heavy = make_heavy_program();
   target = make_target(options.size);
}

static void
plain(int frame)
{
   (void)frame;
   draw_tiny();
}

static void
app(int frame)
{
   uint64_t start_ns = thread_cpu_ns();

   while (thread_cpu_ns() - start_ns < options.amount * MS) {
      for (volatile unsigned i = 0; i < 10000; i++)
         continue;
   }
   planted(frame, thread_cpu_ns() - start_ns);
   draw_tiny();
}

/* A fixed amount of work, which unlike `app` takes longer on a slower processor. */
static void
arithmetic(int frame)
{
   volatile uint64_t state = (uint64_t)frame;

   for (int i = 0; i < options.amount * 1000; i++)
      state = state * 6364136223846793005u + 1;
   draw_tiny();
}

static void
sleeping(int frame)
{
   uint64_t start_ns = now_ns();

   usleep(options.amount * 1000);
   planted(frame, now_ns() - start_ns);
   draw_tiny();
}

static void
spike(int frame)
{
   if (frame == SPIKE_FRAME)
      app(frame);
   else
      draw_tiny();
}

static void
set_up_hitch(void)
{
   set_up_flat();

   glObjectLabel(GL_PROGRAM, flat, -1, "flat");
   glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "scene");
}

static void
hitch(int frame)
{
   (frame == HITCH_FRAME ? app : plain)(frame);
}

static void
fragment(int frame)
{
   (void)frame;
   use(heavy, (float)options.amount);
   draw_full();
}

static void
draws(int frame)
{
   bool is_quiet = !strcmp(options.text, "burst") && frame < options.frames / 2;

   for (int i = 0; i < (is_quiet ? 1 : options.amount); i++)
      draw_tiny();
}

static void
readback(int frame)
{
   uint8_t pixel[4 * 4 * 4];

   for (int i = 0; i < options.amount; i++) {
      draw_tiny();
      uint64_t start_ns = now_ns();
      glReadPixels(i % 64, 0, 4, 4, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
      planted(frame, now_ns() - start_ns);
   }
}

static void
set_up_upload(void)
{
   set_up_flat();
   pixels = calloc((size_t)UPLOAD_SIZE * UPLOAD_SIZE, 4);
   make_target(UPLOAD_SIZE);
}

static void
upload(int frame)
{
   (void)frame;
   for (int i = 0; i < options.amount; i++)
      glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, UPLOAD_SIZE, UPLOAD_SIZE, GL_RGBA, GL_UNSIGNED_BYTE,
                      pixels);
   draw_tiny();
}

static void
set_up_download(void)
{
   set_up_upload();
   /* Newer Mesa fetches nothing from the host unless the target was drawn to. */
   glBindFramebuffer(GL_FRAMEBUFFER, make_target(UPLOAD_SIZE / 2));
}

/* A few large reads, whose cost is the copying and not how soon each side wakes. */
static void
download(int frame)
{
   (void)frame;
   for (int i = 0; i < options.amount; i++) {
      draw_tiny();
      glReadPixels(0, 0, UPLOAD_SIZE / 2, UPLOAD_SIZE / 2, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
   }
}

static void
set_up_mipmaps(void)
{
   GLuint texture;

   glGenTextures(1, &texture);
   glBindTexture(GL_TEXTURE_2D, texture);
   glTexStorage2D(GL_TEXTURE_2D, 8, GL_RGBA8, UPLOAD_SIZE, UPLOAD_SIZE);
}

static void
mipmaps(int frame)
{
   (void)frame;
   glGenerateMipmap(GL_TEXTURE_2D);
}

/* The time is in the source, so that no cache on either side has seen it. */
static void
compile(int frame)
{
   char body[256];

   snprintf(body, sizeof(body), "color = vec4(sin(p * %d.%06d), cos(p.yx * u.x) * exp(p));",
            frame + 2, (int)(now_ns() / 1000 % 1000000));
   GLuint program = make_program(NULL, body);
   use(program, 1);
   draw_tiny();
   glDeleteProgram(program);
}

static void
set_up_vertex(void)
{
   use(make_program("vec2 v = position + float(gl_VertexID);\n"
                    "for (int i = 0; i < int(u.x); i++) v = sin(v.yx * 3.0 + position);\n"
                    "p = v; gl_Position = vec4(v * 1e-6, 0.0, 1.0);",
                    "color = vec4(p, 0.0, 1.0);"),
       200);
   glEnable(GL_POLYGON_OFFSET_FILL);
   glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)options.amount * 8, calloc(options.amount, 8),
                GL_STATIC_DRAW);
}

static void
vertex(int frame)
{
   if (!strcmp(options.text, "animated"))
      glPolygonOffset(1, (float)frame);
   glDrawArrays(GL_TRIANGLES, 0, options.amount);
}

static void
finishing(int frame)
{
   (void)frame;
   for (int i = 0; i < options.amount; i++)
      glFinish();
}

/* Four draws in one pass, with costs 1:2:4:8. */
static void
ratio(int frame)
{
   (void)frame;
   for (int i = 0; i < 4; i++) {
      use(heavy, (float)(options.amount << i));
      draw_full();
   }
}

/* An expensive pass off screen, then one a quarter of that in the window. */
static void
passes(int frame)
{
   (void)frame;
   glBindFramebuffer(GL_FRAMEBUFFER, target);
   use(heavy, (float)options.amount);
   draw_full();
   glBindFramebuffer(GL_FRAMEBUFFER, 0);
   use(heavy, (float)options.amount / 4);
   draw_full();
}

/* One program is steadily the more expensive. The other costs more in all, through a single frame.
 */
static void
set_up_outlier(void)
{
   heavy = make_heavy_program();
   flat = make_heavy_program();
   result("steady_program", heavy);
   result("spiking_program", flat);
}

static void
outlier(int frame)
{
   use(heavy, (float)options.amount);
   draw_full();
   use(flat, frame == SPIKE_FRAME ? (float)(options.amount * options.frames * 10) : 1);
   draw_full();
}

const struct scene cost_scenes[] = {
   {"plain", 0, set_up_flat, plain, NULL},
   {"app", 20, set_up_flat, app, NULL},
   {"arithmetic", 1000, set_up_flat, arithmetic, NULL},
   {"sleep", 20, set_up_flat, sleeping, NULL},
   {"spike", 400, set_up_flat, spike, NULL},
   {"fragment", 200, set_up_heavy, fragment, NULL},
   {"draws", 20000, set_up_flat, draws, NULL},
   {"readback", 100, set_up_flat, readback, NULL},
   {"download", 6, set_up_download, download, NULL},
   {"upload", 4, set_up_upload, upload, NULL},
   {"mipmaps", 0, set_up_mipmaps, mipmaps, NULL},
   {"compile", 0, set_up_flat, compile, NULL},
   {"vertex", 90000, set_up_vertex, vertex, NULL},
   {"finish", 200, set_up_flat, finishing, NULL},
   {"ratio", 40, set_up_heavy, ratio, NULL},
   {"passes", 200, set_up_heavy, passes, NULL},
   {"outlier", 40, set_up_outlier, outlier, NULL},
   {"hitch", 500, set_up_hitch, hitch, NULL},
   {0},
};
