/* SPDX-License-Identifier: MIT */

/* All that is known of one frame. The HUD, `top` and every report read this. */

#ifndef VPROF_METER_FRAME_H
#define VPROF_METER_FRAME_H

#include "common/format/vprof_metrics.h"

struct vprof_stubbing {
   uint32_t stubs;
   uint32_t round, arm; /* of an experiment; the round is 0 outside one */
   bool follows;        /* the blocks go by another context's frames */
   uint64_t age;        /* frames since any of those changed */
};

/* Why a frame whose GPU was being timed has no time. */
enum vprof_gpu_gap {
   VPROF_GPU_GAP_UNREAD,
   VPROF_GPU_GAP_LOST,
   VPROF_GPU_GAP_REJECTED,
   VPROF_GPU_GAP_MID_PASS,
};

struct vprof_frame {
   const struct vprof_recorded_context *context; /* NULL in a running program */
   uint64_t number;
   uint64_t position; /* where its commands end, if the guest was recorded */
   uint64_t end_ns;   /* on the guest's clock; without a guest, on the host's */
   struct vprof_stubbing stubbing;
   uint32_t contents; /* whose capture slowed it */
   bool slow;         /* by --keep-slower-than */
   bool thinned;      /* its calls were not kept */
   bool sampled[2];   /* the guest's CPU throughout it, and the host's */
   enum vprof_gpu_gap gpu_gap;
   uint64_t gpu_work_ns[VPROF_GPU_WORK_COUNT]; /* gpu_ns, by what it was for */
   uint64_t target_pixels;                     /* of the targets that `pixels` were drawn to */
   uint64_t swizzle_ns;                        /* as in struct vprof_host_cost */
   uint64_t image; /* a hash of the window, in some frames of an experiment; or 0 */
   struct vprof_sleep_record sleep;
   const char *thread; /* the busiest of those that it waited for, or NULL */
   /* The other context that most of its waits were followed into, or NULL; and for how long in all.
    */
   const struct vprof_recorded_context *followed;
   uint64_t followed_ns;
   union {
      struct vprof_metrics metrics;
      struct {
         VPROF_METRICS_MEMBERS
      };
   };
};

#endif
