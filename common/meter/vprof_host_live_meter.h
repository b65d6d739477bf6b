/* SPDX-License-Identifier: MIT */

/* Meters a guest's context while it runs, for `top`, from the host's records alone.
 *
 * It runs inside the VMM, so it holds no records back to wait for the GPU. A frame has the GPU
 * times that came in during it, which is right over many frames.
 */

#ifndef VPROF_HOST_LIVE_METER_H
#define VPROF_HOST_LIVE_METER_H

#include "vprof_live_stats.h"
#include "vprof_meter.h"

struct vprof_host_live_meter {
   struct vprof_live_stats *stats;
   struct vprof_live_stats_program *program;
   struct vprof_meter meter;
};

/* It begins with a frame. Returns NULL if there is no memory. */
struct vprof_host_live_meter *vprof_host_live_meter_create(enum vprof_timing timing);
void vprof_host_live_meter_destroy(struct vprof_host_live_meter *live);
/* Takes a block of the host's lane or of the GPU's. The caller keeps readers of the sums out. */
void vprof_host_live_meter_read(struct vprof_host_live_meter *live, const uint8_t *block,
                                uint32_t size);

#endif
