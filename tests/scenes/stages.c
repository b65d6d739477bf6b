/* SPDX-License-Identifier: MIT */

/* Scenes for experiments: a cost planted in one pipeline stage, or a trap for the method. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "scene.h"

#define TEXTURE_SIZE 4096
#define PERIOD_NS    (27 * MS) /* of no display, so that only its behaviour gives a limiter away */

#define LARGE_TARGET 768

static GLuint flat, heavy, sampled, resolved;

/* Each fetch lands far from the last, in a texture much larger than any cache. */
static void
set_up_texture(void)
{
   size_t count = (size_t)TEXTURE_SIZE * TEXTURE_SIZE;
   uint32_t *texels = malloc(count * sizeof(*texels)), state = 1;
   GLuint texture;

   for (size_t i = 0; i < count; i++)
      texels[i] = state = state * 1664525 + 1013904223;
   glGenTextures(1, &texture);
   glBindTexture(GL_TEXTURE_2D, texture);
   glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, TEXTURE_SIZE, TEXTURE_SIZE, 0, GL_RGBA,
                GL_UNSIGNED_BYTE, texels);
   glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
   glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
   free(texels);

   use(link_program("#version 130\nin vec2 position; out vec2 p;\n"
                    "void main() { p = position; gl_Position = vec4(p, 0, 1); }",
                    "#version 130\nuniform vec4 u; uniform sampler2D t; in vec2 p; out vec4 c;\n"
                    "void main() { c = vec4(p, p);\n"
                    "   for (int i = 0; i < int(u.x); i++) c = texture(t, c.zw + p * 37.3); }"),
       (float)options.amount);
}

static void
once(int frame)
{
   (void)frame;
   draw_full();
}

static void
set_up_raster(void)
{
   use(make_program(NULL, "color = vec4(0.5);"), 0);
   glEnable(GL_BLEND);
   glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
}

/* Each layer is rasterised, and fails the depth test. */
static void
set_up_hidden(void)
{
   set_up_raster();
   glClearDepth(0);
   glClear(GL_DEPTH_BUFFER_BIT);
   glEnable(GL_DEPTH_TEST);
}

static void
set_up_multisample(void)
{
   GLuint renderbuffer;

   use(make_flat_program(), 0);
   resolved = make_target(LARGE_TARGET);
   glGenRenderbuffers(1, &renderbuffer);
   glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
   glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, GL_RGBA8, LARGE_TARGET, LARGE_TARGET);
   glGenFramebuffers(1, &sampled);
   glBindFramebuffer(GL_FRAMEBUFFER, sampled);
   glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
   glViewport(0, 0, LARGE_TARGET, LARGE_TARGET);
}

static void
multisample(int frame)
{
   (void)frame;
   glBindFramebuffer(GL_FRAMEBUFFER, sampled);
   draw_full();
   glBindFramebuffer(GL_DRAW_FRAMEBUFFER, resolved);
   glBlitFramebuffer(0, 0, LARGE_TARGET, LARGE_TARGET, 0, 0, LARGE_TARGET, LARGE_TARGET,
                     GL_COLOR_BUFFER_BIT, GL_NEAREST);
   glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

static void
set_up_switches(void)
{
   flat = make_flat_program();
   heavy = make_program(NULL, "color = vec4(u.x, p, 1.0);");
}

static void
switches(int frame)
{
   (void)frame;
   for (int i = 0; i < options.amount; i++) {
      glUseProgram(i % 2 ? flat : heavy);
      (i % 2 ? glEnable : glDisable)(GL_BLEND);
      (i % 2 ? glEnable : glDisable)(GL_DEPTH_TEST);
      (i % 2 ? glEnable : glDisable)(GL_CULL_FACE);
      draw_tiny();
   }
}

static void
raster(int frame)
{
   (void)frame;
   glDrawArraysInstanced(GL_TRIANGLES, 0, 3, options.amount);
}

static void
fill_with_zeros(size_t bytes)
{
   void *zeros = calloc(bytes, 1);

   glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)bytes, zeros, GL_STATIC_DRAW);
   free(zeros);
}

/* The expensive vertex work feeds a varying, and not the position. */
static void
set_up_varying(void)
{
   heavy = make_program("vec2 v = position + float(gl_VertexID);\n"
                        "for (int i = 0; i < int(u.x); i++) v = sin(v.yx * 3.0 + position);\n"
                        "p = v; gl_Position = vec4(position, 0.0, 1.0);",
                        "color = vec4(p, 0.0, 1.0);");
   use(heavy, 200);
   fill_with_zeros((size_t)options.amount * 8);
   result("program", heavy);
}

static void
vertices(int frame)
{
   (void)frame;
   glDrawArrays(GL_TRIANGLES, 0, options.amount);
}

/* Eight spotlights, on both sides of triangles that cover nothing. */
static void
set_up_lights(void)
{
   glDisableVertexAttribArray(0);
   fill_with_zeros((size_t)options.amount * 12);
   glVertexPointer(3, GL_FLOAT, 0, NULL);
   glNormalPointer(GL_FLOAT, 0, NULL);
   glEnableClientState(GL_VERTEX_ARRAY);
   glEnableClientState(GL_NORMAL_ARRAY);

   glEnable(GL_LIGHTING);
   glLightModeli(GL_LIGHT_MODEL_TWO_SIDE, 1);
   glLightModeli(GL_LIGHT_MODEL_LOCAL_VIEWER, 1);
   glMaterialf(GL_FRONT_AND_BACK, GL_SHININESS, 20);
   for (GLenum light = GL_LIGHT0; light <= GL_LIGHT7; light++) {
      glEnable(light);
      glLightfv(light, GL_POSITION, (float[]){1, (float)(light - GL_LIGHT0), 3, 1});
      glLightf(light, GL_SPOT_CUTOFF, 80);
      glLightf(light, GL_SPOT_EXPONENT, 3);
      glLightf(light, GL_QUADRATIC_ATTENUATION, 0.1f);
   }
}

static void
set_up_pair(void)
{
   flat = make_heavy_program();
   heavy = make_heavy_program();
   result("cheap_program", flat);
   result("expensive_program", heavy);
}

/* One program costs four times what the other does, in half as many draws. */
static void
pair(int frame)
{
   (void)frame;
   use(heavy, (float)options.amount);
   draw_full();
   use(flat, (float)options.amount / 8);
   draw_full();
   draw_full();
}

static GLuint
make_commented(const char *comment)
{
   char source[512];

   snprintf(
      source, sizeof(source),
      "#version 130\n// Weather effects\n// %s\nuniform vec4 u; in vec2 p; out vec4 c;\n"
      "void main() { vec2 v = p; for (int i = 0; i < int(u.x); i++) v = sin(v.yx * 3.0 + p);\n"
      "   c = vec4(v, 0.5, 0.5); }",
      comment);
   return link_program("#version 130\nin vec2 position; out vec2 p;\n"
                       "void main() { p = position; gl_Position = vec4(p, 0, 1); }",
                       source);
}

static void
set_up_twins(void)
{
   flat = make_commented("Rain");
   heavy = make_commented("Snow");
}

static void
twins(int frame)
{
   for (int i = 0; i < 2; i++) {
      use((frame / 7 + i) % 2 ? flat : heavy, (float)options.amount);
      draw_full();
   }
}

static void
set_up_heavy(void)
{
   heavy = make_heavy_program();
   use(heavy, (float)options.amount);
}

/* The cost swells and shrinks tenfold, about once a second. */
static void
swelling(int frame)
{
   (void)frame;
   use(heavy, (float)(options.amount * (0.55 + 0.45 * sin((double)now_ns() / 2e8))));
   draw_full();
}

/* The cost jumps about from frame to frame, the same way in every run. */
static void
jumping(int frame)
{
   use(heavy, (float)(options.amount * (1 + frame * frame * frame % 23)) / 23);
   draw_full();
}

static uint64_t
next_deadline_ns(void)
{
   return (now_ns() / PERIOD_NS + 1) * PERIOD_NS;
}

/* With --text uneven, the sleep must give way to work that varies by milliseconds. */
static void
sleep_limited(int frame)
{
   if (!strcmp(options.text, "uneven"))
      spin((uint64_t)(frame * frame % 7) * 2 * MS);

   uint64_t at_ns = next_deadline_ns();
   clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                   &(struct timespec){(time_t)(at_ns / (1000 * MS)), (long)(at_ns % (1000 * MS))},
                   NULL);
   once(frame);
}

static void
spin_limited(int frame)
{
   for (uint64_t at_ns = next_deadline_ns(); now_ns() < at_ns;)
      continue;
   once(frame);
}

/* Aborts in the first frame that comes out magenta. */
static void
fragile(int frame)
{
   uint8_t pixel[4];

   once(frame);
   glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
   if (pixel[0] == 255 && !pixel[1] && pixel[2] == 255)
      abort();
}

static void
set_up_compute(void)
{
   static const char *const source =
      "#version 430\nlayout(local_size_x = 64) in; layout(std430) buffer b { float data[]; };\n"
      "uniform vec4 u;\n"
      "void main() { float v = float(gl_GlobalInvocationID.x);\n"
      "   for (int i = 0; i < int(u.x); i++) v = sin(v * 3.0);\n"
      "   data[gl_GlobalInvocationID.x] = v; }";
   GLuint buffer;

   flat = make_flat_program();
   heavy = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source);
   glGenBuffers(1, &buffer);
   glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
   glBufferData(GL_SHADER_STORAGE_BUFFER, (GLsizeiptr)64 * 256 * 4, NULL, GL_DYNAMIC_COPY);
   result("program", heavy);
}

static void
compute(int frame)
{
   (void)frame;
   use(heavy, (float)options.amount);
   glDispatchCompute(256, 1, 1);
   use(flat, 0);
   draw_tiny();
}

/* All of the expensive work decides whether a fragment is kept. */
static void
set_up_discard(void)
{
   use(make_program(NULL, "vec2 v = p;\n"
                          "for (int i = 0; i < int(u.x); i++) v = sin(v.yx * 3.0 + p);\n"
                          "if (v.x > 0.9) discard; gl_FragDepth = v.y; color = vec4(1.0);"),
       (float)options.amount);
}

/* One patch, which is all of the vertex work. */
static void
set_up_tessellation(void)
{
   static const char *const source =
      "#version 400\nlayout(quads) in; uniform vec4 u;\n"
      "void main() { vec2 v = gl_TessCoord.xy;\n"
      "   for (int i = 0; i < int(u.x); i++) v = sin(v.yx * 3.0 + gl_TessCoord.xy);\n"
      "   gl_Position = vec4(v * 1e-6, 0, 1); }";
   GLuint program = link_program("#version 400\nvoid main() { gl_Position = vec4(0); }",
                                 "#version 400\nout vec4 c; void main() { c = vec4(1); }");
   GLuint shader = glCreateShader(GL_TESS_EVALUATION_SHADER);

   glShaderSource(shader, 1, &source, NULL);
   glCompileShader(shader);
   glAttachShader(program, shader);
   glLinkProgram(program);
   use(program, (float)options.amount);
   glPatchParameterfv(GL_PATCH_DEFAULT_OUTER_LEVEL, (float[]){64, 64, 64, 64});
   glPatchParameterfv(GL_PATCH_DEFAULT_INNER_LEVEL, (float[]){64, 64});
}

static void
patch(int frame)
{
   (void)frame;
   glDrawArrays(GL_PATCHES, 0, 3);
}

/* The program's fragment shader runs on every pixel of the image. */
static void
zoomed_pixel(int frame)
{
   (void)frame;
   glWindowPos2i(0, 0);
   glPixelZoom((float)options.size, (float)options.size);
   glDrawPixels(1, 1, GL_RGBA, GL_UNSIGNED_BYTE, (uint8_t[4]){0});
}

/* One context does the expensive drawing. It swaps once, and then leaves the frames to another. */
static void
worker(void)
{
   struct surface *hidden = surface_create();

   set_up_heavy();
   surface_end_frame(hidden);
   struct surface *shown = surface_create();
   use(make_flat_program(), 0);

   for (int i = 0; i < options.frames; i++) {
      surface_make_current(hidden);
      draw_full();
      glFinish();
      surface_make_current(shown);
      draw_tiny();
      surface_end_frame(shown);
   }
}

const struct scene stage_scenes[] = {
   {"texture", 8, set_up_texture, once, NULL},
   {"raster", 100, set_up_raster, raster, NULL},
   {"hidden", 200, set_up_hidden, raster, NULL},
   {"multisample", 0, set_up_multisample, multisample, NULL},
   {"switches", 2000, set_up_switches, switches, NULL},
   {"varying", 30000, set_up_varying, vertices, NULL},
   {"lights", 150000, set_up_lights, vertices, NULL},
   {"pair", 80, set_up_pair, pair, NULL},
   {"twins", 40, set_up_twins, twins, NULL},
   {"swelling", 100, set_up_heavy, swelling, NULL},
   {"jumping", 60, set_up_heavy, jumping, NULL},
   {"sleep-limited", 20, set_up_heavy, sleep_limited, NULL},
   {"spin-limited", 20, set_up_heavy, spin_limited, NULL},
   {"fragile", 1, set_up_heavy, fragile, NULL},
   {"discard", 80, set_up_discard, once, NULL},
   {"tessellation", 600, set_up_tessellation, patch, NULL},
   {"zoomed-pixel", 80, set_up_heavy, zoomed_pixel, NULL},
   {"worker", 80, NULL, NULL, worker},
   {"dispatch", 300, set_up_compute, compute, NULL},
   {0},
};
