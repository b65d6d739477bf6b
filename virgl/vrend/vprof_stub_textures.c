/* SPDX-License-Identifier: MIT */

/* The `textures` stub, which binds tiny textures in place of the guest's.
 *
 * Each has the target of a texture that the renderer has just bound, and a
 * format that every GL with that texture's class has. So none raises an error.
 */

#include "vprof_host_stubs.h"

#include "util/u_format.h"

#define SIZE VPROF_STAND_IN_SIZE

static const struct {
   GLenum target;
   GLsizei height, depth; /* 0 for a dimension that it lacks */
} shapes[VPROF_STAND_IN_TARGETS] = {
   {GL_TEXTURE_2D, SIZE, 0},          {GL_TEXTURE_CUBE_MAP, SIZE, 0},
   {GL_TEXTURE_2D_ARRAY, SIZE, SIZE}, {GL_TEXTURE_3D, SIZE, SIZE},
   {GL_TEXTURE_RECTANGLE, SIZE, 0},   {GL_TEXTURE_1D, 0, 0},
   {GL_TEXTURE_1D_ARRAY, SIZE, 0},    {GL_TEXTURE_CUBE_MAP_ARRAY, SIZE, 6},
};

static const struct {
   GLint internal;
   GLenum format, type;
} formats[VPROF_TEXEL_CLASS_COUNT] = {
   [VPROF_TEXEL_FLOAT] = {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE},
   [VPROF_TEXEL_SIGNED] = {GL_RGBA8I, GL_RGBA_INTEGER, GL_BYTE},
   [VPROF_TEXEL_UNSIGNED] = {GL_RGBA8UI, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE},
   [VPROF_TEXEL_DEPTH] = {GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT},
};

static enum vprof_texel_class
class_of(enum pipe_format format)
{
   const struct util_format_description *description = util_format_description(format);

   if (!description)
      return VPROF_TEXEL_FLOAT;
   if (util_format_has_depth(description))
      return VPROF_TEXEL_DEPTH;
   if (util_format_has_stencil(description) || util_format_is_pure_uint(format))
      return VPROF_TEXEL_UNSIGNED;
   return util_format_is_pure_sint(format) ? VPROF_TEXEL_SIGNED : VPROF_TEXEL_FLOAT;
}

static void
fill(unsigned shape, enum vprof_texel_class class)
{
   struct vprof_stand_in_texels texels = vprof_stand_in_texels(class);
   GLenum target = shapes[shape].target, format = formats[class].format, type = formats[class].type;
   GLint internal = formats[class].internal;
   GLsizei height = shapes[shape].height;

   if (shapes[shape].depth) {
      glTexImage3D(target, 0, internal, SIZE, height, shapes[shape].depth, 0, format, type,
                   texels.bytes);
   } else if (!height) {
      glTexImage1D(target, 0, internal, SIZE, 0, format, type, texels.bytes);
   } else {
      bool cube = target == GL_TEXTURE_CUBE_MAP;
      for (unsigned face = 0; face < (cube ? 6 : 1); face++)
         glTexImage2D(cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + face : target, 0, internal, SIZE,
                      height, 0, format, type, texels.bytes);
   }

   /* So that it is complete under any sampler. */
   glTexParameteri(target, GL_TEXTURE_MAX_LEVEL, 0);
   glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
   glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

void
vprof_host_hook_texture(struct vprof_host_stubs *stubs, int stage, unsigned target, unsigned format)
{
   if (!(stubs->applied & VPROF_STUB_TEXTURES) || stage == PIPE_SHADER_COMPUTE)
      return;

   enum vprof_texel_class class = class_of((enum pipe_format)format);
   unsigned shape = 0;

   while (shape < VPROF_STAND_IN_TARGETS && shapes[shape].target != target)
      shape++;
   if (shape == VPROF_STAND_IN_TARGETS || (class == VPROF_TEXEL_DEPTH && target == GL_TEXTURE_3D))
      return;

   GLuint *texture = &stubs->stand_ins[shape][class];
   bool fresh = !*texture;
   if (fresh)
      glGenTextures(1, texture);
   glBindTexture(target, *texture);
   if (fresh)
      fill(shape, class);
}

static void
finish(struct vprof_host_stubs *stubs)
{
   for (unsigned i = 0; i < VPROF_STAND_IN_TARGETS; i++)
      glDeleteTextures(VPROF_TEXEL_CLASS_COUNT, stubs->stand_ins[i]);
}

VPROF_HOST_STUB_DEFINE(TEXTURES) = {.replaces = VPROF_VREND_TEXTURES, .finish = finish};
