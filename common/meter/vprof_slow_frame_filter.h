/* SPDX-License-Identifier: MIT */

/* Writes every frame's metrics, but the records of only the slow frames and their neighbours.
 *
 * It trails the meter by a few frames, since a frame may turn out to be the
 * neighbour of a later one. The guest must restate its names at each frame, so
 * that any frame can be left out.
 *
 * Where memory runs short it gives up the earlier neighbours first.
 */

#ifndef VPROF_SLOW_FRAME_FILTER_H
#define VPROF_SLOW_FRAME_FILTER_H

#include "common/record/vprof_batch.h"
#include "common/record/vprof_stream.h"
#include "vprof_block_queue.h"
#include "vprof_frame.h"

#define VPROF_NEIGHBOURS 3

struct vprof_slow_frame_filter {
   uint64_t stream;
   struct vprof_cursor in[VPROF_TIMED_LANES];
   struct vprof_stream out[VPROF_TIMED_LANES];
   struct vprof_batch *batch; /* the caller sets it before each call */

   struct vprof_frame waiting[VPROF_NEIGHBOURS + 1];
   unsigned waiting_count;
   unsigned owed;  /* frames still to keep, whatever they are like */
   uint32_t lanes; /* a bit for each that has been written to */
};

/* Whether it must see such a record in a frame that it leaves out. */
bool vprof_slow_frame_filter_needs(enum vprof_record_type type);

/* The caller then sets the cursors, which are a block queue's. */
void vprof_slow_frame_filter_init(struct vprof_slow_frame_filter *filter, uint64_t stream);

void vprof_slow_frame_filter_add(struct vprof_slow_frame_filter *filter,
                                 const struct vprof_frame *frame);
/* To save memory: gives up on the frames that are held as possible neighbours. */
void vprof_slow_frame_filter_forget(struct vprof_slow_frame_filter *filter);
/* To save memory: writes out what there is of the frame in progress, which is then kept. */
void vprof_slow_frame_filter_spill(struct vprof_slow_frame_filter *filter);
/* Hands over what has been decided. At the end that is everything. */
void vprof_slow_frame_filter_commit(struct vprof_slow_frame_filter *filter, bool last);

#endif
