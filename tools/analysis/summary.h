/* SPDX-License-Identifier: MIT */

/* One context's answer: what limits its frames, and the evidence. */

#ifndef VPROF_SUMMARY_H
#define VPROF_SUMMARY_H

#include "hot_functions.h"
#include "phase_limits.h"
#include "rankings.h"
#include "slow_paths.h"
#include "stages.h"

struct vprof_frame_stats {
   uint64_t mean_ns, median_ns, p95_ns, p99_ns, max_ns;
   uint64_t low_1_percent_ns; /* the mean of the slowest */
};

struct vprof_summary {
   const struct vprof_profile *profile;
   const struct vprof_recorded_context *context;
   struct vprof_frame_range range;

   uint64_t frames, frames_timed;
   uint64_t frames_slowed;            /* by capturing contents */
   uint64_t frames_kept, frames_slow; /* that have their calls; that --keep-slower-than chose */
   uint64_t ranked_frames, ranked_gpu_frames; /* the timed ones that are kept */
   uint64_t frames_compiling;                 /* the timed ones in which the host compiled */
   uint64_t draws, draws_joined;
   uint64_t unfinished_draws; /* after the last whole frame */
   struct vprof_frame_stats stats;

   struct vprof_metric_sums sums;    /* of the timed frames */
   struct vprof_metric_sums counted; /* of those that decide the limit: see phase_limits.h */
   uint64_t guest_ns;                /* in a mean frame, where one with no timed call counts as 0 */
   uint64_t lag_frame_ns;            /* the length of the frames that have a lag */
   const char *gpu_missing; /* why the first without GPU time has none, or that there are none */
   enum vprof_limit limit;
   struct vprof_headroom headroom;
   struct vprof_cap cap; /* of its longest phase that has one, if most of the time has */

   /* What it waited for most outside itself, and for how long over the timed frames. */
   const char *thread;
   const struct vprof_recorded_context *followed;
   uint64_t thread_ns, followed_ns;
   bool runs_ahead; /* of the host, so that its frames say only how fast it can issue them */

   GArray *phases;  /* of struct vprof_phase, in order */
   GArray *hitches; /* of struct vprof_hitch, in order */
   struct vprof_tally hitch_groups;
   uint64_t hitch_ns; /* all their excess */

   struct vprof_frame worst;
   struct vprof_culprit worst_call;

   /* Ranked. Over the timed frames, or over everything if there are none. */
   struct vprof_rankings rankings;
   struct vprof_hot_functions hot;
   struct vprof_slow_paths slow_paths;
};

void vprof_summary_init(struct vprof_summary *summary, const struct vprof_profile *profile,
                        const struct vprof_recorded_context *context,
                        struct vprof_frame_range range);
/* The same, of the hitches in the range alone. */
void vprof_summary_init_hitches_of(struct vprof_summary *summary, const struct vprof_summary *all);
void vprof_summary_init_hitches(struct vprof_summary *summary, const struct vprof_profile *profile,
                                const struct vprof_recorded_context *context,
                                struct vprof_frame_range range);
/* Of these frames, which are in order. An experiment's own switches leave none of them out. */
void vprof_summary_init_frames(struct vprof_summary *summary, const struct vprof_profile *profile,
                               const struct vprof_recorded_context *context, const GArray *numbers);
/* The first, in a walk that others share. The summary is whole when that has ended. */
struct vprof_visitor vprof_summary_visitor(struct vprof_summary *summary,
                                           const struct vprof_profile *profile,
                                           const struct vprof_recorded_context *context,
                                           struct vprof_frame_range range);
/* Adds the phases of the contexts that came before and after it. Each takes a walk. */
void vprof_summary_add_other_phases(struct vprof_summary *summary);
void vprof_summary_finish(struct vprof_summary *summary);

/* What a side reckons that recording cost it in the mean frame, or VPROF_NONE. */
uint64_t vprof_summary_overhead_ns(const struct vprof_summary *summary, enum vprof_cpu_side side);

static inline bool
vprof_summary_waits_for_thread(const struct vprof_summary *summary)
{
   return summary->thread && summary->thread_ns > summary->sums.total.frame_ns / 4;
}

/* "guest" or "host" for a one-sided capture, "apitrace" for a profile, otherwise "both". */
const char *vprof_sides(const struct vprof_recorded_context *context);

#endif
