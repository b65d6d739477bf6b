/* SPDX-License-Identifier: MIT */

#include "vprof_stubs.h"

/* clang-format off */
#define ALL_BITS      (VPROF_ALL_STUBS | VPROF_UNNAMED_STUBS)
#define LETTER(key)   (1 << ((key) - 'a'))
#define TOPS_OWN_KEYS (LETTER('n') | LETTER('o') | LETTER('q') | LETTER('r'))

#define ADD_BIT(name, ...)                 + VPROF_STUB_##name
#define ADD_KEY(name, bit, word, key, ...) + LETTER(key)
#define OR_KEY(name, bit, word, key, ...)  | LETTER(key)
#define WITH_COMMA(name, bit, word, ...)   "," word

_Static_assert(VPROF_UNNAMED_STUBS VPROF_STUBS(ADD_BIT) == ALL_BITS,
               "each stub needs a bit of its own, and stored captures have coverage in bit 7");
_Static_assert(!(ALL_BITS & (ALL_BITS + 1)), "a bit that is left out would end the list of words");
_Static_assert(ALL_BITS < 1 << VPROF_STUB_BITS, "a tag has no room for this stub's bit");
_Static_assert(TOPS_OWN_KEYS VPROF_STUBS(ADD_KEY) == (TOPS_OWN_KEYS VPROF_STUBS(OR_KEY)),
               "each stub needs a key of its own, which `top` does not use for something else");
_Static_assert(sizeof(VPROF_STUBS(WITH_COMMA)) <= sizeof(struct vprof_word_list),
               "struct vprof_word_list has no room for all the stubs");

const char *const vprof_stub_words[VPROF_STUB_BITS + 1] = {
#define X(name, bit, word, ...) [bit] = word,
   VPROF_STUBS(X)
#undef X
   [VPROF_COVERAGE_BIT] = "",
   [VPROF_TWICE_BIT] = "",
};

const char vprof_stub_keys[VPROF_STUB_BITS] = {
#define X(name, bit, word, key, ...) [bit] = key,
   VPROF_STUBS(X)
#undef X
};
/* clang-format on */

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
