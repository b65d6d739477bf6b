/* SPDX-License-Identifier: MIT */

/* Keeps a guest context's running sums for `top`, from the host's records alone. */

#ifndef VPROF_HOST_LIVE_STATS_H
#define VPROF_HOST_LIVE_STATS_H

#include "common/meter/vprof_live_stats.h"

struct vprof_host_live_stats {
   struct vprof_live_stats *board;
   struct vprof_live_stats_program *program;
   struct vprof_frame_metrics frame; /* so far; its GPU times are those that came in meanwhile */
   bool frame_is_whole, sample_lost;
   uint64_t start_ns;
};

/* It begins with a frame. Returns NULL if there is no memory. */
struct vprof_host_live_stats *vprof_host_live_stats_create(enum vprof_timing timing);
void vprof_host_live_stats_destroy(struct vprof_host_live_stats *scorer);
void vprof_host_live_stats_read(struct vprof_host_live_stats *scorer, const uint8_t *block,
                                uint32_t size);

#endif
