/* SPDX-License-Identifier: MIT */

/* Packs a long table for the page, which page/src/columns.ts unpacks.
 *
 * A column is each number's difference from the one before, as a zigzag varint,
 * deflated and in base64. What is missing is -1, and a text is its place in one
 * list. A million calls take a few megabytes, and no time to parse.
 */

#ifndef VPROF_PACKED_H
#define VPROF_PACKED_H

#include "util/table.h"

#define VPROF_MAX_PACKED 96

/* Columns, of the type that the file has defined as ROW. */
/* clang-format off */
#define NUMBER(name, member) {name, VPROF_CELL_ID, offsetof(ROW, member), 0}
#define TEXT(name, member)   {name, VPROF_CELL_TEXT, offsetof(ROW, member), 0}
/* clang-format on */

/* Texts are known by their addresses. */
struct vprof_texts {
   GHashTable *places;
   json_t *list;
};

/* Starts as zeros, with the first two set. Each column is a text or a uint64_t. */
struct vprof_packed {
   const struct vprof_column *columns;
   struct vprof_texts *texts;
   uint64_t rows;
   uint64_t last[VPROF_MAX_PACKED];
   GByteArray *bytes[VPROF_MAX_PACKED];
};

void vprof_packed_add(struct vprof_packed *packed, const void *row);
/* Frees the columns. */
json_t *vprof_packed_end(struct vprof_packed *packed);

#endif
