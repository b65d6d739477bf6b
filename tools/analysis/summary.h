/* SPDX-License-Identifier: MIT */

/* One context's answer: what limits its frames, and the evidence. */

#ifndef VPROF_SUMMARY_H
#define VPROF_SUMMARY_H

#include "passes.h"

struct vprof_frame_stats {
   uint64_t mean_ns, median_ns, p95_ns, p99_ns, max_ns;
};

/* A call that took long, and which. */
struct vprof_culprit {
   const char *name;
   const char *object;
   uint64_t program;
   uint64_t cost_ns;
   enum {
      VPROF_CULPRIT_GUEST,
      VPROF_CULPRIT_WAIT,
      VPROF_CULPRIT_HOST,
      VPROF_CULPRIT_GPU
   } kind;
};

struct vprof_summary {
   const struct vprof_profile *profile;
   const struct vprof_recorded_context *context;
   struct vprof_frame_range range;

   uint64_t frames, frames_timed;
   uint64_t frames_slowed;            /* by capturing contents */
   uint64_t frames_kept, frames_slow; /* that have their calls; that --keep-slower-than chose */
   uint64_t ranked_frames, ranked_gpu_frames; /* the timed ones that are kept */
   uint64_t draws, draws_joined;
   uint64_t unfinished_draws; /* after the last whole frame */
   struct vprof_frame_stats stats;

   /* Sums over the timed frames, each beside the number of those that it was measured in. */
   struct vprof_budget budget;
   struct vprof_traffic traffic;
   uint64_t guest_ns;
   uint64_t calls_issued, draws_issued;
   struct vprof_host_cost host;
   uint64_t links, host_frames;
   uint64_t gpu_ns, gpu_frames;
   const char *gpu_missing; /* why the first of the others has none, or that there are no frames */
   uint64_t between_frames;
   struct vprof_kernel_cost kernel;
   uint64_t kernel_frames;
   uint64_t lag_ns, lag_frame_ns;
   struct vprof_counts counts, counted_frames;

   /* Over the middle half of the timed frames by duration. */
   struct vprof_budget typical;
   uint64_t typical_frames;
   enum vprof_limit limit;
   bool runs_ahead; /* of the host, so that its frames say only how fast it can issue them */

   struct vprof_frame worst;
   struct vprof_culprit worst_call;

   /* Ranked. Over the timed frames, or over everything if there are none. */
   struct vprof_tally passes, programs, stalls;
   struct vprof_tally functions; /* only of an apitrace profile */
   bool passes_by_gpu, programs_by_gpu;
};

void vprof_summary_init(struct vprof_summary *summary, const struct vprof_profile *profile,
                        const struct vprof_recorded_context *context,
                        struct vprof_frame_range range);
void vprof_summary_finish(struct vprof_summary *summary);

#endif
