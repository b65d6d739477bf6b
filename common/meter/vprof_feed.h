/* SPDX-License-Identifier: MIT */

/* Meters a context while it runs, on the writer's thread.
 *
 * Both sides' records are held until a frame's GPU times have come back. The
 * frame's figures then go to the board, and decide whether its records are kept.
 * It starts at the first RESUME record, so it can join a recording at any frame.
 */

#ifndef VPROF_FEED_H
#define VPROF_FEED_H

#include "common/vprof_writer.h"
#include "vprof_board.h"

struct vprof_feed_plan {
   uint64_t stream;
   enum vprof_kind (*kind_of)(uint64_t function);
   bool has_host;
   enum vprof_timing timing; /* that the host uses */
   uint64_t slow_ns;         /* or 0, to leave the capture as it is */
   struct vprof_board *board;
};

/* Returns NULL if there is no memory. */
struct vprof_tap *vprof_feed_create(const struct vprof_feed_plan *plan);
void vprof_feed_destroy(struct vprof_tap *tap);

#endif
