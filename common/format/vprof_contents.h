/* SPDX-License-Identifier: MIT */

/* What a capture can hold besides times. The numbers are part of its format: append only. */

#ifndef VPROF_CONTENTS_H
#define VPROF_CONTENTS_H

#include <stdint.h>

/* X(NAME, word). The order gives the bits of a set. */
#define VPROF_CONTENTS(X)      \
   X(SWAP_IMAGE, "swap-image") \
   X(DRAW_IMAGE, "draw-image") \
   X(TEXTURES, "textures")     \
   X(UNIFORMS, "uniforms")     \
   X(VERTICES, "vertices")     \
   X(SHADERS, "shaders")

enum {
#define X(name, word) VPROF_CONTENT_BIT_##name,
   VPROF_CONTENTS(X)
#undef X
};

enum vprof_content {
#define X(name, word) VPROF_CONTENT_##name = 1 << VPROF_CONTENT_BIT_##name,
   VPROF_CONTENTS(X)
#undef X
};

/* Indexed by bit, and ends with NULL. */
extern const char *const vprof_content_words[];

enum vprof_item_kind {
   VPROF_ITEM_SWAP_IMAGE,
   VPROF_ITEM_DRAW_IMAGE,
   VPROF_ITEM_TEXTURE,
   VPROF_ITEM_UNIFORMS,
   VPROF_ITEM_ATTRIBUTE,
   VPROF_ITEM_INDICES,
   VPROF_ITEM_SHADER,
   VPROF_ITEM_KIND_COUNT,
};

enum vprof_scalar {
   VPROF_SCALAR_NONE, /* text, or records */
   VPROF_SCALAR_BYTE,
   VPROF_SCALAR_FLOAT,
   VPROF_SCALAR_INT,
   VPROF_SCALAR_UINT,
   VPROF_SCALAR_DOUBLE,
   VPROF_SCALAR_INT64,
   VPROF_SCALAR_UINT64,
};

/* 0 for one that is not known. */
unsigned vprof_scalar_size(uint64_t scalar);

/* An item with no size has one of these for its key. */
enum vprof_absence {
   VPROF_ABSENT_UNREADABLE = 1,
   VPROF_ABSENT_TOO_LARGE,
   VPROF_ABSENT_DROPPED,
};

enum vprof_variable_role {
   VPROF_VARIABLE_UNIFORM,
   VPROF_VARIABLE_ATTRIBUTE,
};

#define VPROF_MAX_ITEM_SIZE ((uint64_t)256 << 20)

#endif
