/* SPDX-License-Identifier: MIT */

/* Keeps a guest context's running sums for `top`, from the host's records alone. */

#ifndef VPROF_SCORER_H
#define VPROF_SCORER_H

#include "common/meter/vprof_board.h"

struct vprof_scorer {
   struct vprof_board *board;
   struct vprof_board_program *program;
   struct vprof_figures frame; /* so far; its GPU times are those that came in meanwhile */
   bool frame_is_whole, sample_lost;
   uint64_t start_ns;
};

/* It begins with a frame. Returns NULL if there is no memory. */
struct vprof_scorer *vprof_scorer_create(enum vprof_timing timing);
void vprof_scorer_destroy(struct vprof_scorer *scorer);
void vprof_scorer_read(struct vprof_scorer *scorer, const uint8_t *block, uint32_t size);

#endif
