/* SPDX-License-Identifier: MIT */

/* A running context's metrics: the last few frames for the HUD, and running sums for `top`. */

#ifndef VPROF_LIVE_STATS_H
#define VPROF_LIVE_STATS_H

#include <pthread.h>

#include "common/base/vprof_clock.h"
#include "common/base/vprof_options.h"
#include "vprof_frame.h"

#define VPROF_LIVE_STATS_FRAMES   16
#define VPROF_LIVE_STATS_PROGRAMS 256
#define VPROF_LIVE_STATS_LABEL    40

struct vprof_live_stats_program {
   uint64_t name, hash;
   uint64_t draws, guest_ns, host_ns, gpu_ns;
   char label[VPROF_LIVE_STATS_LABEL];
};

struct vprof_live_stats {
   /* Held only for a moment, since the program's own thread takes it. */
   pthread_mutex_t recent_lock;
   struct vprof_frame recent[VPROF_LIVE_STATS_FRAMES];
   uint64_t recent_count;

   /* Held while a frame is added up. */
   pthread_mutex_t sums_lock;
   struct vprof_metric_sums sums;
   enum vprof_timing timing;
   struct vprof_live_stats_program programs[VPROF_LIVE_STATS_PROGRAMS];
   unsigned program_count;
   uint64_t clearings; /* of the programs, because there was no more room */
};

/* What the control protocol calls a metric's total, and the number of frames that had it. */
struct vprof_sum_keys {
   char total[48], frames[48];
};

struct vprof_sum_keys vprof_sum_keys(enum vprof_metric metric);

struct vprof_live_stats *vprof_live_stats_create(void);
void vprof_live_stats_destroy(struct vprof_live_stats *stats);

/* These two need the lock on the sums. A program's place holds until the next is asked for. */
struct vprof_live_stats_program *vprof_live_stats_program(struct vprof_live_stats *stats,
                                                          uint64_t name, uint64_t hash);
void vprof_live_stats_add(struct vprof_live_stats *stats, const struct vprof_frame *frame);

/* Gives each recent frame once, to a cursor that starts at 0. False if there is no new one. */
bool vprof_live_stats_next(struct vprof_live_stats *stats, uint64_t *cursor,
                           struct vprof_frame *frame);

#endif
