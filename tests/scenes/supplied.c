/* SPDX-License-Identifier: MIT */

/* Scenes that supply known data in each way that GL can. tests/e2e/test_contents.py has the same
 * numbers.
 */

#include <stdio.h>
#include <sys/mman.h>

#include "scene.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

static GLuint program, framebuffer;

static GLuint
buffer_of(GLenum target, const void *data, size_t size)
{
   GLuint buffer;

   glGenBuffers(1, &buffer);
   glBindBuffer(target, buffer);
   glBufferData(target, (GLsizeiptr)size, data, GL_STATIC_DRAW);
   return buffer;
}

static void
set_up_images(void)
{
   program = make_program(NULL, "if (p.y < u.x) discard; color = vec4(u.yzw, 1.0);");
   glUseProgram(program);

   GLuint texture;
   glGenTextures(1, &texture);
   glBindTexture(GL_TEXTURE_2D_MULTISAMPLE, texture);
   glTexImage2DMultisample(GL_TEXTURE_2D_MULTISAMPLE, 4, GL_RGBA16F, 4, 2, GL_TRUE);
   glGenFramebuffers(1, &framebuffer);
   glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
   glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, 0);
   glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

static void
paint_above(float y, float red, float green, float blue)
{
   glUniform4f(glGetUniformLocation(program, "u"), y, red, green, blue);
   draw_full();
}

/* The window is red, and then its upper half blue. So is a multisampled float target, in 2s. */
static void
images(int frame)
{
   (void)frame;
   glViewport(0, 0, options.size, options.size);
   paint_above(-2, 1, 0, 0);
   paint_above(0, 0, 0, 1);

   glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
   glViewport(0, 0, 4, 2);
   glClear(GL_COLOR_BUFFER_BIT);
   paint_above(0, 0, 0, 2);
   glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

static void
bind_new(GLenum target, const char *label)
{
   GLuint texture;

   glGenTextures(1, &texture);
   glBindTexture(target, texture);
   glObjectLabel(GL_TEXTURE, texture, -1, label);
}

/* Byte i of each upload is i. */
static void
set_up_textures(void)
{
   static const uint8_t red_block[8] = {0x00, 0xf8, 0x00, 0xf8};
   static const float reals[] = {-1.5f, 0.1f, 3, 1e10f};
   uint8_t bytes[256];

   for (int i = 0; i < COUNT(bytes); i++)
      bytes[i] = (uint8_t)i;

   bind_new(GL_TEXTURE_2D, "../plain");
   glTexStorage2D(GL_TEXTURE_2D, 2, GL_RGBA8, 8, 8);
   glTexSubImage2D(GL_TEXTURE_2D, 1, 1, 2, 3, 2, GL_RGBA, GL_UNSIGNED_BYTE, bytes);
   bind_new(GL_TEXTURE_2D, "srgb");
   glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, 3, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, bytes);
   bind_new(GL_TEXTURE_CUBE_MAP, "face");
   glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_Y, 0, GL_RGBA8, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                bytes);
   bind_new(GL_TEXTURE_3D, "volume");
   glTexImage3D(GL_TEXTURE_3D, 0, GL_RGBA8, 2, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, bytes);
   bind_new(GL_TEXTURE_2D, "reals");
   glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, 1, 1, 0, GL_RGBA, GL_FLOAT, reals);
   bind_new(GL_TEXTURE_2D, "compressed");
   glCompressedTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, 3, 3, 0,
                          sizeof(red_block), red_block);

   bind_new(GL_TEXTURE_2D, "from a buffer");
   buffer_of(GL_PIXEL_UNPACK_BUFFER, bytes, sizeof(bytes));
   glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 3, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
}

static void
nothing(int frame)
{
   (void)frame;
}

static void
set_up_uniforms(void)
{
   static const float matrix[] = {1, 2, 3, 4, 5, 6}, weights[] = {0.1f, -2, 1e-20f};
   /* A vec3, then two rows of a row-major matrix, as std140 lays them out. */
   static const float block[] = {7, 8, 9, 0, 1, 2, 0, 0, 3, 4, 0, 0};

   program = link_program(
      "#version 150\n"
      "uniform mat2x3 matrix; uniform float weights[3]; in vec2 position;\n"
      "void main() { gl_Position = vec4(matrix * position, weights[gl_VertexID % 3]); }",
      "#version 150\n"
      "struct Light { ivec2 place; bool on; }; uniform Light light; uniform uint frame;\n"
      "layout(std140, row_major) uniform Block { vec3 tint; mat2 turn; };\n"
      "layout(std140) uniform Pair { float depth; } pairs[2];\n"
      "uniform sampler2D image; out vec4 color;\n"
      "void main() { color = light.on ? texture(image, turn * vec2(light.place))\n"
      "                               : vec4(tint, frame) * pairs[0].depth * pairs[1].depth; }");
   glUseProgram(program);
   glUniformMatrix2x3fv(glGetUniformLocation(program, "matrix"), 1, GL_FALSE, matrix);
   glUniform1fv(glGetUniformLocation(program, "weights"), 3, weights);
   glUniform2i(glGetUniformLocation(program, "light.place"), -3, 4);
   glUniform1i(glGetUniformLocation(program, "light.on"), 1);
   glUniform1i(glGetUniformLocation(program, "image"), 5);
   glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer_of(GL_UNIFORM_BUFFER, block, sizeof(block)));
   glUniformBlockBinding(program, glGetUniformBlockIndex(program, "Pair[1]"), 1);
   glBindBufferBase(GL_UNIFORM_BUFFER, 1, buffer_of(GL_UNIFORM_BUFFER, block + 1, 16));
}

static void
uniforms(int frame)
{
   glUniform1ui(glGetUniformLocation(program, "frame"), (GLuint)frame);
   draw_tiny();
}

static void
set_up_vertices(void)
{
   program = link_program(
      "#version 140\n#extension GL_ARB_explicit_attrib_location : enable\n"
      "in vec2 position; layout(location = 1) in vec4 shade; layout(location = 2) in int shift;\n"
      "out vec4 v; void main() { v = shade; gl_Position = vec4(position, shift, 1); }",
      "#version 140\nin vec4 v; out vec4 color; void main() { color = v; }");
}

/* Vertex i is at (i, -i / 2), and has a shade of i / 255. */
static void
vertices(int frame)
{
   static const uint16_t indices[] = {0, 0, 5, 3, 0xffff, 4, 7};
   static const GLuint indirect[] = {3, 1, 2, 0};
   static const int shifts[] = {-10, 20};
   struct {
      float position[2];
      uint8_t shade[4];
   } all[10];

   (void)frame;
   for (int i = 0; i < COUNT(all); i++)
      all[i] = (__typeof__(all[i])){{(float)i, (float)-i / 2}, {i, i, i, 255}};
   glUseProgram(program);
   glEnable(GL_PRIMITIVE_RESTART);
   glPrimitiveRestartIndex(0xffff);

   /* Client arrays and indices, with a constant. */
   glBindBuffer(GL_ARRAY_BUFFER, 0);
   glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 0);
   glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, sizeof(*all), all->position);
   glVertexAttribPointer(1, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(*all), all->shade);
   glEnableVertexAttribArray(1);
   glDisableVertexAttribArray(2);
   glVertexAttribI1i(2, 9);
   glDrawElements(GL_POINTS, 5, GL_UNSIGNED_SHORT, indices + 2);

   /* Buffers, with a base vertex and instances. */
   buffer_of(GL_ARRAY_BUFFER, all, sizeof(all));
   glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, sizeof(*all), NULL);
   glVertexAttribPointer(1, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(*all), (void *)8);
   buffer_of(GL_ARRAY_BUFFER, shifts, sizeof(shifts));
   glVertexAttribIPointer(2, 1, GL_INT, 0, NULL);
   glVertexAttribDivisor(2, 2);
   glEnableVertexAttribArray(2);
   buffer_of(GL_ELEMENT_ARRAY_BUFFER, indices, sizeof(indices));
   glDrawElementsInstancedBaseVertex(GL_POINTS, 5, GL_UNSIGNED_SHORT, (void *)4, 4, 1);

   glMultiDrawArrays(GL_QUADS, (GLint[]){1, 6}, (GLsizei[]){4, 4}, 2);
   buffer_of(GL_DRAW_INDIRECT_BUFFER, indirect, sizeof(indirect));
   glDrawArraysIndirect(GL_TRIANGLES, NULL);

   glUseProgram(0);
   glBegin(GL_LINES);
   glVertex2f(0.25f, 0.5f);
   glVertex2f(-0.25f, 1);
   glEnd();
}

/* One index is far outside the range that it declares, and the memory there cannot be read. */
static void
stray_index(int frame)
{
   float *positions = mmap(NULL, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

   (void)frame;
   mprotect(positions, 4096, PROT_READ);
   glUseProgram(program);
   glBindBuffer(GL_ARRAY_BUFFER, 0);
   glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, positions);
   glDrawRangeElements(GL_POINTS, 0, 2, 4, GL_UNSIGNED_SHORT, (uint16_t[]){0, 1, 2, 0xffff});
}

const struct scene supplied_scenes[] = {
   {"supplied-stray-index", 0, set_up_vertices, stray_index, NULL},
   {"supplied-images", 0, set_up_images, images, NULL},
   {"supplied-textures", 0, set_up_textures, nothing, NULL},
   {"supplied-uniforms", 0, set_up_uniforms, uniforms, NULL},
   {"supplied-vertices", 0, set_up_vertices, vertices, NULL},
   {0},
};
