/* SPDX-License-Identifier: MIT */

/* The stubs, each of which takes a stage out of the pipeline, and what the
 * guest's and the host's versions of them agree on.
 */

#ifndef VPROF_STUBS_H
#define VPROF_STUBS_H

#include "../base/vprof_options.h"

/* X(NAME, word). The order gives the bits of a set, which travels in tags and captures. */
#define VPROF_STUBS(X)         \
   X(DRAWS, "draws")           \
   X(HOST_DRAWS, "host-draws") \
   X(GEOMETRY, "geometry")     \
   X(VIEWPORT, "viewport")     \
   X(TEXTURES, "textures")     \
   X(FRAGMENT, "fragment")     \
   X(LIGHTS, "lights")

enum {
#define X(name, word) VPROF_STUB_BIT_##name,
   VPROF_STUBS(X)
#undef X
   VPROF_STUB_COUNT
};

enum vprof_stub {
#define X(name, word) VPROF_STUB_##name = 1 << VPROF_STUB_BIT_##name,
   VPROF_STUBS(X)
#undef X
};

#define VPROF_ALL_STUBS ((1u << VPROF_STUB_COUNT) - 1)
/* The host sees neither the guest's draw calls nor its lights. */
#define VPROF_HOST_STUBS (VPROF_ALL_STUBS & ~(VPROF_STUB_DRAWS | VPROF_STUB_LIGHTS))

/* With `fragment`, in the guest: takes out discard and depth writes too. That changes
 * which pixels are drawn, so it only serves experiments, to see what those cost.
 */
#define VPROF_STUB_COVERAGE (1u << 7)

_Static_assert(!(VPROF_ALL_STUBS & VPROF_STUB_COVERAGE),
               "stored captures have coverage in bit 7, so a further stub must skip that bit");

#define VPROF_EVERY_PROGRAM UINT64_MAX

/* Indexed by bit, and ends with NULL. */
extern const char *const vprof_stub_words[];

static inline struct vprof_word_list
vprof_stub_list(uint32_t stubs)
{
   return vprof_word_list(vprof_stub_words, stubs);
}

/* How many vertices make one primitive. GL, Gallium and VirGL number the modes alike. */
uint32_t vprof_primitive_vertices(uint32_t mode, uint32_t patch_vertices);

/* A stubbed fragment shader writes magenta, unless the bits of its inputs add up
 * to this. No compiler can rule that out, so none can drop the vertex work that
 * feeds them, which would then be charged to the fragment shader.
 */
#define VPROF_UNLIKELY_SUM UINT32_C(0x7fc5a3d0)

/* A texture is replaced by one of its target and class, this wide and this high. */
#define VPROF_STAND_IN_SIZE 2

enum vprof_texel_class {
   VPROF_TEXEL_FLOAT,
   VPROF_TEXEL_SIGNED,
   VPROF_TEXEL_UNSIGNED,
   VPROF_TEXEL_DEPTH,
   VPROF_TEXEL_CLASS_COUNT,
};

struct vprof_stand_in_texels {
   uint8_t bytes[VPROF_STAND_IN_SIZE * VPROF_STAND_IN_SIZE * 6 * 4];
};

/* Enough for a cube: opaque green in 8-bit channels, or the farthest 16-bit depth. */
struct vprof_stand_in_texels vprof_stand_in_texels(enum vprof_texel_class class);

#endif
