/* SPDX-License-Identifier: MIT */

/* The one list of stubs, each of which takes a stage out of the pipeline, and what the
 * guest's and the host's versions of them agree on.
 */

#ifndef VPROF_STUBS_H
#define VPROF_STUBS_H

#include "../base/vprof_options.h"
#include "vprof_slow_paths.h"

/* X(NAME, bit, word, key, side, need, above, removes, shows), in the order of diagnose's rows.
 *
 *   bit      its place in a set, which travels in tags and captures; the next free one is 9
 *   key      the letter of its word that switches it in `top`
 *   side     who can apply it: GUEST, HOST or BOTH
 *   need     IF_SEEN if an experiment skips it until the guest has seen something for it to remove
 *   above    the stub that `diagnose` adds it to, or NONE
 *   the rest are for docs/stubs.md
 */
/* clang-format off */
#define VPROF_STUBS(X) \
   X(TEXTURES, 4, "textures", 't', BOTH, IF_SEEN, NONE, \
     "Cache misses: each texture becomes 2 texels wide, of the same target and class", \
     "Textures are green, and nothing is in shadow") \
   X(FRAGMENT, 5, "fragment", 'f', BOTH, ALWAYS, TEXTURES, \
     "The work behind each colour output", "Magenta") \
   X(VIEWPORT, 3, "viewport", 'v', BOTH, ALWAYS, FRAGMENT, \
     "All pixels but the one at each viewport's centre. Points and lines shrink too", "One pixel") \
   X(GEOMETRY, 2, "geometry", 'g', BOTH, ALWAYS, VIEWPORT, \
     "All but the first primitive of each draw's first instance", "A few stray triangles") \
   X(HOST_DRAWS, 1, "host-draws", 'h', HOST, IF_SEEN, NONE, \
     "The host's GL draw. The difference from `draws` is encoding, transport and decoding", \
     "Only clears and blits") \
   X(DRAWS, 0, "draws", 'd', GUEST, ALWAYS, NONE, \
     "Everything from the guest's draw call down, and DrawPixels, CopyPixels and Bitmap. " \
     "State changes still go to the host", "Only clears and blits") \
   X(LIGHTS, 6, "lights", 'l', GUEST, IF_SEEN, NONE, \
     "Fixed-function lights", "Only the ambient and emitted colour")
/* clang-format on */

/* With `fragment`, in the guest: takes out discard and depth writes too. That changes which pixels
 * are drawn, so it only serves experiments, to see what those cost, and has no word.
 */
#define VPROF_COVERAGE_BIT 7
/* Likewise with `geometry`: makes each draw twice, to see what one costs with no change of state.
 */
#define VPROF_TWICE_BIT 8
#define VPROF_STUB_BITS 15 /* what a tag has room for */

/* Give their other arguments only for a row of that side. */
#define VPROF_IF_GUEST(side, ...) VPROF_GUEST_OF_##side(__VA_ARGS__)
#define VPROF_IF_HOST(side, ...)  VPROF_HOST_OF_##side(__VA_ARGS__)
#define VPROF_GUEST_OF_GUEST(...) __VA_ARGS__
#define VPROF_GUEST_OF_BOTH(...)  __VA_ARGS__
#define VPROF_GUEST_OF_HOST(...)
#define VPROF_HOST_OF_HOST(...) __VA_ARGS__
#define VPROF_HOST_OF_BOTH(...) __VA_ARGS__
#define VPROF_HOST_OF_GUEST(...)

enum vprof_stub_need {
   VPROF_NEEDED_ALWAYS,
   VPROF_NEEDED_IF_SEEN,
};

/* clang-format off */
enum vprof_stub {
#define X(name, bit, ...) VPROF_STUB_##name = 1 << (bit),
   VPROF_STUBS(X)
#undef X
   VPROF_STUB_COVERAGE = 1 << VPROF_COVERAGE_BIT,
   VPROF_STUB_TWICE = 1 << VPROF_TWICE_BIT,
   VPROF_UNNAMED_STUBS = VPROF_STUB_COVERAGE | VPROF_STUB_TWICE,
};

/* Sets that follow from the table. */
enum {
#define X(name, ...) | VPROF_STUB_##name
   VPROF_ALL_STUBS = 0 VPROF_STUBS(X),
#undef X
#define X(name, bit, word, key, side, ...) VPROF_IF_GUEST(side, | VPROF_STUB_##name)
   VPROF_GUEST_STUBS = 0 VPROF_STUBS(X),
#undef X
#define X(name, bit, word, key, side, ...) VPROF_IF_HOST(side, | VPROF_STUB_##name)
   VPROF_HOST_STUBS = 0 VPROF_STUBS(X),
#undef X
#define X(name, bit, word, key, side, need, ...) | VPROF_NEEDED_##need << (bit)
   VPROF_OPTIONAL_STUBS = VPROF_UNNAMED_STUBS VPROF_STUBS(X),
#undef X

   /* A stub with all those above it. */
   VPROF_DOWN_TO_NONE = 0,
#define X(name, bit, word, key, side, need, above, ...) \
   VPROF_DOWN_TO_##name = VPROF_STUB_##name | VPROF_DOWN_TO_##above,
   VPROF_STUBS(X)
#undef X
};
/* clang-format on */

#define VPROF_EVERY_PROGRAM UINT64_MAX

/* Indexed by bit. The words end with NULL, and an unnamed stub has an empty one and no key. */
extern const char *const vprof_stub_words[];
extern const char vprof_stub_keys[VPROF_STUB_BITS];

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
