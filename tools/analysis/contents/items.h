/* SPDX-License-Identifier: MIT */

/* The contents that a capture holds: what each is, and how to read its values. */

#ifndef VPROF_ITEMS_H
#define VPROF_ITEMS_H

#include "common/format/vprof_contents.h"
#include "model/profile.h"
#include "util/text.h"

struct vprof_item {
   const struct vprof_recorded_context *context;
   enum vprof_item_kind kind;
   uint64_t frame, call; /* or VPROF_NONE */
   const char *name;     /* interned; may be empty */
   struct vprof_item_record record;
};

extern const char *const vprof_item_words[VPROF_ITEM_KIND_COUNT];

struct vprof_item_choice {
   const struct vprof_recorded_context *context; /* or NULL for all */
   uint64_t frame, call;                         /* or VPROF_NONE */
};

unsigned vprof_contexts_with_items(const struct vprof_profile *profile);

/* Visits the chosen items in order, then the sources of the programs that those calls use.
 * Returns how many items the capture says that it has lost.
 */
uint64_t vprof_items_visit(const struct vprof_profile *profile,
                           const struct vprof_item_choice *choice,
                           void (*visit)(void *data, const struct vprof_item *item), void *data);

static inline bool
vprof_item_is_image(const struct vprof_item *item)
{
   return item->kind <= VPROF_ITEM_TEXTURE;
}

/* Says why an item has no data, given that it has none. */
const char *vprof_item_absence(const struct vprof_item *item);
/* Of its program, texture or framebuffer. In a replay that may be "unknown". */
struct vprof_short_text vprof_item_number(const struct vprof_item *item);
/* Says what it is, beyond its kind and name. */
char *vprof_item_detail(const struct vprof_item *item);

/* One value of an array of scalars: as a number, and as the shortest text that reads back as it. */
double vprof_scalar_value(uint64_t scalar, const uint8_t *values, uint64_t index);
struct vprof_short_text vprof_scalar_text(uint64_t scalar, const uint8_t *values, uint64_t index);

/* A line of a uniforms item. */
struct vprof_variable {
   const char *role, *name, *type; /* interned */
   uint64_t location;              /* or VPROF_NONE */
   uint64_t scalar, count;
   const uint8_t *values;
};

GArray *vprof_variables_read(const uint8_t *data, size_t size);

#endif
