/* SPDX-License-Identifier: MIT */

/* Follows a running context's sums, and keeps what they grew by between two readings. */

#ifndef VPROF_WATCH_H
#define VPROF_WATCH_H

#include "common/meter/vprof_live_stats.h"
#include "status.h"

#define VPROF_WATCH_HISTORY 120

/* Each cost is for a mean frame, or VPROF_NONE. */
struct vprof_watched_program {
   uint64_t program;
   const char *hash, *label;
   double draws;
   uint64_t guest_ns, host_ns, gpu_ns;
};

/* Starts as zeros, with the first three set. */
struct vprof_watch {
   struct vprof_client *client;
   const char *wanted_context, *frame_on; /* as given, or NULL */

   struct vprof_status status;
   uint64_t context;

   /* Of the last interval that had frames. There has been none if `recent.frames` is 0. */
   struct vprof_metric_sums recent;
   enum vprof_timing timing;
   GArray *programs; /* most expensive first */
   uint64_t history_ns[VPROF_WATCH_HISTORY];
   unsigned history_count;

   struct vprof_live_stats *before;
};
typedef struct vprof_watch vprof_watch;

/* The sums in the reply to `watch`, to be freed. Their locks are not used. */
struct vprof_live_stats *vprof_watch_stats(const struct vprof_client *client);

bool vprof_watch_read(struct vprof_watch *watch, GError **error);
void vprof_watch_finish(struct vprof_watch *watch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vprof_watch, vprof_watch_finish)

static inline bool
vprof_watch_times_draws(const struct vprof_watch *watch)
{
   return watch->recent.measured.gpu_ns && !watch->status.is_host &&
          (watch->timing == VPROF_TIMING_DRAW || watch->timing == VPROF_TIMING_SERIAL);
}

#endif
