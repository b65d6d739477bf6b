/* SPDX-License-Identifier: MIT */

/* One lane's blocks, kept in memory until every cursor has passed them. */

#ifndef VPROF_HELD_H
#define VPROF_HELD_H

#include "vprof_cursor.h"

struct vprof_held_block {
   struct vprof_held_block *next;
   uint64_t serial;
   uint32_t size;

   /* A frame's record is always the last in its block. */
   bool ends_frame;
   uint64_t position, time_ns; /* of that record */

   uint8_t bytes[];
};

/* Never empty, so that a cursor that has ended still has a place to go on from. */
struct vprof_held {
   struct vprof_held_block *first, *last;
   size_t bytes;
};

bool vprof_held_init(struct vprof_held *held);
void vprof_held_finish(struct vprof_held *held);

/* Returns a new last block for the caller to fill, or NULL if there is no memory. */
struct vprof_held_block *vprof_held_add(struct vprof_held *held, uint32_t size);
/* Frees what is behind all of these cursors. */
void vprof_held_release(struct vprof_held *held, struct vprof_cursor *const *cursors,
                        unsigned count);

/* It has ended until it is woken. It needs no finishing, and may be copied. */
struct vprof_cursor vprof_held_cursor(const struct vprof_held *held);
/* Goes on, if the cursor has ended and blocks have come since. */
void vprof_held_wake(struct vprof_cursor *cursor);

#endif
