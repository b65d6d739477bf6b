/* SPDX-License-Identifier: MIT */

/* One lane's blocks, kept in memory until every cursor has passed them. */

#ifndef VPROF_BLOCK_QUEUE_H
#define VPROF_BLOCK_QUEUE_H

#include "vprof_cursor.h"

struct vprof_queued_block {
   struct vprof_queued_block *next;
   uint64_t serial;
   uint32_t size;

   /* A frame's record is always the last in its block. */
   bool ends_frame;
   uint64_t time_ns;  /* of that record */
   uint64_t position; /* the highest of its records' */
   bool is_needed;    /* by the filter of slow frames, even if its frame is left out */

   uint8_t bytes[];
};

/* Never empty, so that a cursor that has ended still has a place to go on from. */
struct vprof_block_queue {
   struct vprof_queued_block *first, *last;
   size_t bytes;
};

bool vprof_block_queue_init(struct vprof_block_queue *queue);
void vprof_block_queue_finish(struct vprof_block_queue *queue);

/* Returns a new last block for the caller to fill, or NULL if there is no memory. */
struct vprof_queued_block *vprof_block_queue_add(struct vprof_block_queue *queue, uint32_t size);
/* Frees what is behind all of these cursors. */
void vprof_block_queue_release(struct vprof_block_queue *queue, struct vprof_cursor *const *cursors,
                               unsigned count);

/* It has ended until it is woken. It needs no finishing, and may be copied. */
struct vprof_cursor vprof_block_queue_cursor(const struct vprof_block_queue *queue);
/* Goes on, if the cursor has ended and blocks have come since. */
void vprof_block_queue_wake(struct vprof_cursor *cursor);

#endif
