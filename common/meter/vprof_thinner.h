/* SPDX-License-Identifier: MIT */

/* Writes every frame's figures, but the records of only the slow frames and their neighbours.
 *
 * It trails the meter by a few frames, since a frame may turn out to be the
 * neighbour of a later one. The guest must restate its names at each frame, so
 * that any frame can be left out.
 */

#ifndef VPROF_THINNER_H
#define VPROF_THINNER_H

#include "common/vprof_batch.h"
#include "vprof_figures.h"

#define VPROF_NEIGHBOURS 3

struct vprof_thinner {
   uint64_t stream;
   struct vprof_cursor in[VPROF_TIMED_LANES];
   struct vprof_stream out[VPROF_TIMED_LANES];
   struct vprof_batch *batch; /* the caller sets it before each call */

   struct vprof_figures waiting[VPROF_NEIGHBOURS + 1];
   unsigned waiting_count;
   unsigned owed;  /* frames still to keep, whatever they are like */
   uint32_t lanes; /* a bit for each that has been written to */
};

/* The caller then sets the cursors. */
void vprof_thinner_init(struct vprof_thinner *thinner, uint64_t stream);

void vprof_thinner_add(struct vprof_thinner *thinner, const struct vprof_figures *frame, bool slow);
/* To save memory: gives up on the frames that are held as possible neighbours. */
void vprof_thinner_forget(struct vprof_thinner *thinner);
/* To save memory: writes out what there is of the frame in progress, which is then kept. */
void vprof_thinner_spill(struct vprof_thinner *thinner);
/* Hands over what has been decided. At the end that is everything. */
void vprof_thinner_commit(struct vprof_thinner *thinner, bool last);

#endif
