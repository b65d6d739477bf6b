/* SPDX-License-Identifier: MIT */

/* A running context's figures: the last few frames for the HUD, and running sums for `top`. */

#ifndef VPROF_LIVE_STATS_H
#define VPROF_LIVE_STATS_H

#include <pthread.h>

#include "common/base/vprof_options.h"
#include "vprof_frame_metrics.h"

#define VPROF_LIVE_STATS_FRAMES   16
#define VPROF_LIVE_STATS_PROGRAMS 256
#define VPROF_LIVE_STATS_LABEL    40

struct vprof_live_stats_sums {
   uint64_t frames, draws, submits, upload_bytes, readback_bytes;
   struct vprof_budget budget;
   uint64_t host_frames, links;
   struct vprof_host_cost host;
   uint64_t gpu_frames, gpu_ns;
};

/* X(key, member), for all but the budget's shares. A reader takes differences between readings. */
#define VPROF_LIVE_STATS_SUMS(X)             \
   X("frames", frames)                       \
   X("draws", draws)                         \
   X("submits", submits)                     \
   X("upload_bytes", upload_bytes)           \
   X("readback_bytes", readback_bytes)       \
   X("frame_ns", budget.frame_ns)            \
   X("app_ns", budget.guest.app_ns)          \
   X("idle_ns", budget.guest.idle_ns)        \
   X("driver_ns", budget.guest.driver_ns)    \
   X("wait_ns", budget.guest.wait_ns)        \
   X("present_ns", budget.guest.present_ns)  \
   X("host_frames", host_frames)             \
   X("links", links)                         \
   X("host_decode_ns", host.decode_ns)       \
   X("host_gl_driver_ns", host.gl_driver_ns) \
   X("host_compile_ns", host.compile_ns)     \
   X("host_upload_ns", host.upload_ns)       \
   X("host_readback_ns", host.readback_ns)   \
   X("host_blocked_ns", host.blocked_ns)     \
   X("gpu_frames", gpu_frames)               \
   X("gpu_ns", gpu_ns)

struct vprof_live_stats_program {
   uint64_t name, hash;
   uint64_t draws, guest_ns, host_ns, gpu_ns;
   char label[VPROF_LIVE_STATS_LABEL];
};

struct vprof_live_stats {
   /* Held only for a moment, since the program's own thread takes it. */
   pthread_mutex_t recent_lock;
   struct vprof_frame_metrics recent[VPROF_LIVE_STATS_FRAMES];
   uint64_t recent_count;

   /* Held while a frame is added up. */
   pthread_mutex_t sums_lock;
   struct vprof_live_stats_sums sums;
   enum vprof_timing timing;
   struct vprof_live_stats_program programs[VPROF_LIVE_STATS_PROGRAMS];
   unsigned program_count;
   uint64_t clearings; /* of the programs, because there was no more room */
};

struct vprof_live_stats *vprof_live_stats_create(void);
void vprof_live_stats_destroy(struct vprof_live_stats *board);

/* These two need the lock on the sums. A program's place holds until the next is asked for. */
struct vprof_live_stats_program *vprof_live_stats_program(struct vprof_live_stats *board,
                                                          uint64_t name, uint64_t hash);
void vprof_live_stats_add(struct vprof_live_stats *board, const struct vprof_frame_metrics *frame);

/* Gives the newest frame that is no later than this one, or else the oldest. False if none. */
bool vprof_live_stats_find(struct vprof_live_stats *board, uint64_t number,
                           struct vprof_frame_metrics *frame);

#endif
