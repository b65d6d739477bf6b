/* SPDX-License-Identifier: MIT */

/* Scenes whose pixels show what a stub did.
 *
 * Each draws the same every frame, in cells of 8x8 pixels, and appends its
 * images as RGBA bytes to the file that --text names. They set their state once
 * where they can, so that a stub which failed to restore it would show.
 */

#include <stdio.h>
#include <string.h>

#include "scene.h"

#define CELL 8
#define SIZE 64

/* Six vertices cover the cell numbered u.x, or with instances the cells from there on. */
#define CELL_VERTEX                                                                 \
   "#version 140\n"                                                                 \
   "uniform vec4 u; in vec2 position; out vec2 p;\n"                                \
   "void main() {\n"                                                                \
   "   int cell = int(u.x) + gl_InstanceID;\n"                                      \
   "   p = position; gl_PointSize = 6.0;\n"                                         \
   "   gl_Position = vec4((p + vec2(cell % 8, cell / 8)) / 4.0 - 1.0, 0.0, 1.0);\n" \
   "}\n"

static GLuint programs[32], framebuffer;
static unsigned program_count;

static GLuint
add_program(const char *declarations, const char *body)
{
   char source[1024];

   snprintf(source, sizeof(source),
            "#version 140\n#extension GL_ARB_explicit_attrib_location : enable\n"
            "#extension GL_ARB_texture_cube_map_array : enable\n"
            "in vec2 p;\n%s\nvoid main() { %s }\n",
            declarations, body);
   return programs[program_count++] = link_program(CELL_VERTEX, source);
}

static void
add_blue_program(void)
{
   add_program("out vec4 color;", "color = vec4(0, 0, 1, 1);");
}

static void
bind_cell(void)
{
   static const float corners[] = {0, 0, 1, 0, 0, 1, 1, 0, 1, 1, 0, 1};

   glBufferData(GL_ARRAY_BUFFER, sizeof(corners), corners, GL_STATIC_DRAW);
}

static void
draw_cell(unsigned program, unsigned cell)
{
   use(programs[program], (float)cell);
   glDrawArrays(GL_TRIANGLES, 0, 6);
}

static void
save(const uint8_t *pixels)
{
   FILE *file = fopen(options.text, "ab");

   if (!file || fwrite(pixels, 4, (size_t)SIZE * SIZE, file) != (size_t)SIZE * SIZE || fclose(file))
      fail("saving the image");
}

static void
save_image(void)
{
   uint8_t pixels[SIZE * SIZE * 4];

   glReadPixels(0, 0, SIZE, SIZE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
   save(pixels);
}

static const struct texel_class {
   const char *prefix;
   GLint internal;
   GLenum format, type;
   uint8_t texel[4];
} classes[] = {
   {"", GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, {255, 0, 0, 255}},
   {"i", GL_RGBA16I, GL_RGBA_INTEGER, GL_BYTE, {1, 0, 0, 1}},
   {"u", GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, {1, 0, 0, 1}},
   {"", GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, {0}},
};
#define DEPTH_CLASS (&classes[3])

static const struct shape {
   GLenum target;
   const char *name;
   const char *place, *shadow_place;
   int height, depth;
} shapes[] = {
   {GL_TEXTURE_2D, "2D", "p", "vec3(p, 0.5)", 4, 0},
   {GL_TEXTURE_1D, "1D", "p.x", "vec3(p, 0.5)", 0, 0},
   {GL_TEXTURE_3D, "3D", "p.xyx", NULL, 4, 4},
   {GL_TEXTURE_CUBE_MAP, "Cube", "vec3(p - 0.5, 0.1)", "vec4(p - 0.5, 0.1, 0.5)", 4, 0},
   {GL_TEXTURE_1D_ARRAY, "1DArray", "p * vec2(1, 3)", "vec3(p, 0.5)", 4, 0},
   {GL_TEXTURE_2D_ARRAY, "2DArray", "vec3(p, 3)", "vec4(p, 3, 0.5)", 4, 4},
   {GL_TEXTURE_RECTANGLE, "2DRect", "p * 4.0", "vec3(p * 4.0, 0.5)", 4, 0},
   {GL_TEXTURE_CUBE_MAP_ARRAY, "CubeArray", "vec4(p, 1, 1)", "vec4(p, 1, 1), 0.5", 4, 12},
};
#define SHAPE_COUNT (sizeof(shapes) / sizeof(shapes[0]))

static GLuint
make_red_texture(const struct shape *shape, const struct texel_class *class)
{
   uint8_t texels[4 * 4 * 12][4];
   bool cube = shape->target == GL_TEXTURE_CUBE_MAP;
   GLuint texture;

   for (unsigned i = 0; i < sizeof(texels) / 4; i++)
      memcpy(texels[i], class->texel, 4);
   glGenTextures(1, &texture);
   glBindTexture(shape->target, texture);
   if (shape->depth)
      glTexImage3D(shape->target, 0, class->internal, 4, 4, shape->depth, 0, class->format,
                   class->type, texels);
   else if (!shape->height)
      glTexImage1D(shape->target, 0, class->internal, 4, 0, class->format, class->type, texels);
   for (unsigned face = 0; shape->height && !shape->depth && face < (cube ? 6 : 1); face++)
      glTexImage2D(cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + face : shape->target, 0, class->internal,
                   4, 4, 0, class->format, class->type, texels);

   glTexParameteri(shape->target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
   glTexParameteri(shape->target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
   if (class == DEPTH_CLASS)
      glTexParameteri(shape->target, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
   return texture;
}

/* Red for the texture above. A depth that is farther than 0.5 shows as green. */
static void
add_sampling_program(const struct shape *shape, const struct texel_class *class)
{
   bool depth = class == DEPTH_CLASS;
   char declarations[128], body[128];

   snprintf(declarations, sizeof(declarations), "uniform %ssampler%s%s t; out vec4 color;",
            class->prefix, shape->name, depth ? "Shadow" : "");
   snprintf(body, sizeof(body),
            depth ? "float lit = texture(t, %s); color = vec4(1.0 - lit, lit, 0, 1);"
                  : "color = vec4(texture(t, %s));",
            depth ? shape->shadow_place : shape->place);
   add_program(declarations, body);
}

static void
set_up_red_cell(void)
{
   bind_cell();
   make_red_texture(&shapes[0], &classes[0]);
   add_sampling_program(&shapes[0], &classes[0]);
   use(programs[0], 36);
}

/* Moved a little, so that the very centre is inside its first triangle. */
static void
set_up_one(void)
{
   static const float corners[] = {-0.25f, -0.25f, 0.75f, -0.25f, -0.25f, 0.75f,
                                   0.75f,  -0.25f, 0.75f, 0.75f,  -0.25f, 0.75f};

   set_up_red_cell();
   glBufferData(GL_ARRAY_BUFFER, sizeof(corners), corners, GL_STATIC_DRAW);
}

/* One red cell, at the centre, with no state changed between frames. */
static void
one(int frame)
{
   (void)frame;
   glDrawArrays(GL_TRIANGLES, 0, 6);
   save_image();
}

static void
set_up_two(void)
{
   set_up_red_cell();
   add_program("uniform sampler2D t; out vec4 color;", "color = texture(t, p).gbra;");
   result("first_program", programs[0]);
}

/* Two programs with one texture draw a red cell and a blue. Between them Mesa
 * clears a cell to yellow, and copies that with a scale: with draws of its own.
 */
static void
two(int frame)
{
   (void)frame;
   draw_cell(0, 0);

   glEnable(GL_SCISSOR_TEST);
   glScissor(0, CELL, CELL, CELL);
   glColorMask(GL_TRUE, GL_TRUE, GL_FALSE, GL_TRUE);
   glClearColor(1, 1, 1, 1);
   glClear(GL_COLOR_BUFFER_BIT);
   glClearColor(0, 0, 0, 0);
   glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
   glDisable(GL_SCISSOR_TEST);
   glBlitFramebuffer(0, CELL, CELL / 2, CELL + CELL / 2, CELL, CELL, 2 * CELL, 2 * CELL,
                     GL_COLOR_BUFFER_BIT, GL_NEAREST);

   draw_cell(1, 1);
   save_image();
}

static struct {
   GLenum target;
   GLuint name;
} textures[32];

static void
set_up_textures(void)
{
   bind_cell();
   for (const struct shape *shape = shapes; shape < shapes + SHAPE_COUNT; shape++) {
      for (const struct texel_class *class = classes; class <= DEPTH_CLASS; class ++) {
         if (class == DEPTH_CLASS && !shape->shadow_place)
            continue;
         textures[program_count].target = shape->target;
         textures[program_count].name = make_red_texture(shape, class);
         add_sampling_program(shape, class);
      }
   }
   result("cells", program_count);
}

/* A cell for each kind of texture. */
static void
all_textures(int frame)
{
   (void)frame;
   for (unsigned i = 0; i < program_count; i++) {
      glBindTexture(textures[i].target, textures[i].name);
      draw_cell(i, i);
   }
   save_image();
}

static void
attach(GLenum attachment, GLenum format)
{
   GLuint buffer;

   glGenRenderbuffers(1, &buffer);
   glBindRenderbuffer(GL_RENDERBUFFER, buffer);
   glRenderbufferStorage(GL_RENDERBUFFER, format, SIZE, SIZE);
   glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
}

static void
set_up_targets(void)
{
   static const GLenum formats[] = {GL_RGBA8, GL_RGBA32I, GL_RGBA8UI, GL_RGBA16F};
   GLenum attachments[4];

   bind_cell();
   add_program("layout(location = 0) out vec4 a; layout(location = 1) out ivec4 b;"
               "layout(location = 2) out uvec4 c; layout(location = 3) out vec4 d;",
               "a = d = vec4(0, 0, 1, 1); b = ivec4(0, 0, 7, p.x + 7.0); c = uvec4(b);");
   glGenFramebuffers(1, &framebuffer);
   glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
   for (unsigned i = 0; i < 4; i++)
      attach(attachments[i] = GL_COLOR_ATTACHMENT0 + i, formats[i]);
   glDrawBuffers(4, attachments);
}

/* Four images a frame: of a normalised, a signed, an unsigned and a float target. */
static void
targets(int frame)
{
   uint8_t pixels[SIZE * SIZE * 4];

   (void)frame;
   glClearBufferiv(GL_COLOR, 1, (GLint[4]){0});
   glClearBufferuiv(GL_COLOR, 2, (GLuint[4]){0});
   draw_cell(0, 0);
   for (unsigned i = 0; i < 4; i++) {
      glReadBuffer(GL_COLOR_ATTACHMENT0 + i);
      glReadPixels(0, 0, SIZE, SIZE, i % 3 ? GL_RGBA_INTEGER : GL_RGBA,
                   i == 1 ? GL_BYTE : GL_UNSIGNED_BYTE, pixels);
      save(pixels);
   }
}

/* The same, but the shader is first drawn with while only one target holds integers. */
static void
changing_targets(int frame)
{
   attach(GL_COLOR_ATTACHMENT2, GL_RGBA8);
   draw_cell(0, 0);
   attach(GL_COLOR_ATTACHMENT2, GL_RGBA8UI);
   targets(frame);
}

static void
set_up_effects(void)
{
   bind_cell();
   add_program("out vec4 color;", "if (p.x > 0.5) discard; color = vec4(0, 0, 1, 1);");
   add_program("out vec4 color;", "gl_FragDepth = p.x; color = vec4(0, 0, 1, 1);");
   add_program("out vec4 color;", "color = vec4(0, 0, 1, step(p.x, 0.5));");
   add_program("layout(location = 0, index = 0) out vec4 color;"
               "layout(location = 0, index = 1) out vec4 factor;",
               "color = vec4(0, 0, 1, 1); factor = vec4(0, 1, 0, 0);");
   glClearDepth(0.5);
   glAlphaFunc(GL_GREATER, 0.5f);
   glBlendFunc(GL_ONE, GL_SRC1_COLOR);
}

/* Discard, depth and the alpha test each leave the left half of a cell. The
 * third program is drawn once more without its test, and then with two sources.
 */
static void
effects(int frame)
{
   (void)frame;
   glClear(GL_DEPTH_BUFFER_BIT);
   draw_cell(0, 0);
   glEnable(GL_DEPTH_TEST);
   draw_cell(1, 1);
   glDisable(GL_DEPTH_TEST);
   glEnable(GL_ALPHA_TEST);
   draw_cell(2, 2);
   glDisable(GL_ALPHA_TEST);
   draw_cell(2, 3);
   glEnable(GL_BLEND);
   draw_cell(3, 4);
   glDisable(GL_BLEND);
   save_image();
}

static void
set_up_arrays(void)
{
   bind_cell();
   program_count = 1;
   programs[0] = link_program(
      "#version 140\nuniform vec4 u; in vec2 position; out vec4 v[4]; flat out ivec2 n;\n"
      "void main() { for (int i = 0; i < 4; i++) v[i] = vec4(0, 0, position.x + float(i), 1);\n"
      "   n = ivec2(u.x + 2.0); gl_Position = vec4(position / 4.0 - 1.0, 0, 1); }",
      "#version 140\nuniform vec4 u; in vec4 v[4]; flat in ivec2 n; out vec4 color[2];\n"
      "void main() { for (int i = 0; i < n.x; i++) color[i] = v[i + n.y]; }");
}

/* Inputs and outputs that a varying index chooses. */
static void
arrays(int frame)
{
   (void)frame;
   draw_cell(0, 0);
   save_image();
}

static void
set_up_draw_kinds(void)
{
   static const GLubyte indices[] = {0, 1, 2, 3, 4, 5};
   static const GLuint indirect[] = {6, 1, 0, 0, 0};
   GLuint buffers[2];

   bind_cell();
   add_blue_program();
   glGenBuffers(2, buffers);
   glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[0]);
   glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof(indices), indices, GL_STATIC_DRAW);
   glBindBuffer(GL_DRAW_INDIRECT_BUFFER, buffers[1]);
   glBufferData(GL_DRAW_INDIRECT_BUFFER, sizeof(indirect), indirect, GL_STATIC_DRAW);
}

/* Six cells, by five kinds of draw. */
static void
draw_kinds(int frame)
{
   (void)frame;
   use(programs[0], 0);
   glDrawElements(GL_TRIANGLES, 6, GL_UNSIGNED_BYTE, NULL);
   use(programs[0], 1);
   glDrawArraysIndirect(GL_TRIANGLES, NULL);
   use(programs[0], 2);
   glDrawElementsIndirect(GL_TRIANGLES, GL_UNSIGNED_BYTE, NULL);
   use(programs[0], 3);
   glMultiDrawArrays(GL_TRIANGLES, (GLint[]){0, 0}, (GLsizei[]){6, 6}, 2);
   use(programs[0], 4);
   glDrawArraysInstanced(GL_TRIANGLES, 0, 6, 2);
   save_image();
}

static void
set_up_points(void)
{
   bind_cell();
   add_blue_program();
   use(programs[0], 27);
   glEnable(GL_PROGRAM_POINT_SIZE);
   glLineWidth(5);
}

static void
points(int frame)
{
   (void)frame;
   glDrawArrays(GL_POINTS, 0, 6);
   glDrawArrays(GL_LINES, 0, 6);
   save_image();
}

static void
set_up_nothing(void)
{
}

/* A white cell each by glDrawPixels and glBitmap, and a copy of a cleared one. */
static void
pixel_paths(int frame)
{
   uint8_t ones[CELL * CELL * 4];

   (void)frame;
   memset(ones, 0xff, sizeof(ones));
   glEnable(GL_SCISSOR_TEST);
   glScissor(0, CELL, CELL, CELL);
   glClearBufferfv(GL_COLOR, 0, (float[]){1, 1, 0, 1});
   glDisable(GL_SCISSOR_TEST);

   glWindowPos2i(0, 0);
   glDrawPixels(CELL, CELL, GL_RGBA, GL_UNSIGNED_BYTE, ones);
   glWindowPos2i(CELL, 0);
   glBitmap(CELL, CELL, 0, 0, 0, 0, ones);
   glWindowPos2i(2 * CELL, 0);
   glCopyPixels(0, CELL, CELL, CELL, GL_COLOR);
   save_image();
}

static void
set_up_lit(void)
{
   glDisableVertexAttribArray(0);
   glLightModelfv(GL_LIGHT_MODEL_AMBIENT, (float[]){0, 0, 1, 1});
   glMaterialfv(GL_FRONT, GL_AMBIENT_AND_DIFFUSE, (float[]){1, 1, 1, 1});
   glEnable(GL_LIGHTING);
   glEnable(GL_LIGHT0);
}

/* A cell that is white by its light, and blue without. */
static void
lit(int frame)
{
   (void)frame;
   glRectf(0, 0, 0.25f, 0.25f);
   save_image();
}

const struct scene image_scenes[] = {
   {"one-cell", 0, set_up_one, one, NULL},
   {"two-programs", 0, set_up_two, two, NULL},
   {"all-textures", 0, set_up_textures, all_textures, NULL},
   {"targets", 0, set_up_targets, targets, NULL},
   {"changing-targets", 0, set_up_targets, changing_targets, NULL},
   {"effects", 0, set_up_effects, effects, NULL},
   {"arrays", 0, set_up_arrays, arrays, NULL},
   {"draw-kinds", 0, set_up_draw_kinds, draw_kinds, NULL},
   {"points", 0, set_up_points, points, NULL},
   {"pixel-cells", 0, set_up_nothing, pixel_paths, NULL},
   {"lit", 0, set_up_lit, lit, NULL},
   {0},
};
