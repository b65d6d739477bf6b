/* SPDX-License-Identifier: MIT */

#include "vprof_stubs.h"

const char *const vprof_stub_words[] = {
#define X(name, word) word,
   VPROF_STUBS(X)
#undef X
      NULL,
};

uint32_t
vprof_primitive_vertices(uint32_t mode, uint32_t patch_vertices)
{
   /* Points, three kinds of line, three of triangle, quads and their strip, a
    * polygon, then lines and triangles with adjacency. What follows is a patch.
    */
   static const uint8_t vertices[] = {1, 2, 2, 2, 3, 3, 3, 4, 4, 3, 4, 4, 6, 6};

   return mode < sizeof(vertices) ? vertices[mode] : patch_vertices;
}

struct vprof_stand_in_texels vprof_stand_in_texels(enum vprof_texel_class class)
{
   struct vprof_stand_in_texels texels;
   uint8_t one = class == VPROF_TEXEL_SIGNED || class == VPROF_TEXEL_UNSIGNED ? 1 : UINT8_MAX;

   for (size_t i = 0; i < sizeof(texels.bytes); i++)
      texels.bytes[i] = class == VPROF_TEXEL_DEPTH || i % 2 ? one : 0;
   return texels;
}
