/* SPDX-License-Identifier: MIT */

/* Meters a context while it runs, on the writer's thread.
 *
 * Both sides' records are held until a frame's GPU times have come back. The
 * frame's metrics then go to the live stats, and decide whether its records are kept.
 * It starts at the first RESUME record, so it can join a recording at any frame.
 */

#ifndef VPROF_LIVE_METER_H
#define VPROF_LIVE_METER_H

#include "common/record/vprof_writer.h"
#include "vprof_live_stats.h"

struct vprof_live_meter_plan {
   uint64_t stream;
   enum vprof_kind (*kind_of)(uint64_t function);
   bool has_host, timed_by_guest;
   enum vprof_timing timing; /* that is used */
   uint64_t slow_ns;         /* or 0, to leave the capture as it is */
   struct vprof_live_stats *stats;
};

/* Returns NULL if there is no memory. */
struct vprof_tap *vprof_live_meter_create(const struct vprof_live_meter_plan *plan);
void vprof_live_meter_destroy(struct vprof_tap *tap);

#endif
