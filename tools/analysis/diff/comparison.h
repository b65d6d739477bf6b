/* SPDX-License-Identifier: MIT */

/* The runs that are compared, and what a mean frame cost in each. */

#ifndef VPROF_COMPARISON_H
#define VPROF_COMPARISON_H

#include <math.h>

#include "analysis/tally.h"
#include "analysis/timed_frames.h"

/* The guest's CPU time, waits and idle time add up to the frame. The host and the GPU work
 * meanwhile. Without a guest's capture, what the calls leave of a frame is untimed.
 */
enum vprof_cost {
   VPROF_COST_FRAME,
   VPROF_COST_GUEST,
   VPROF_COST_WAIT,
   VPROF_COST_IDLE,
   VPROF_COST_HOST,
   VPROF_COST_GPU,
   VPROF_COST_UNTIMED,
   VPROF_COST_COUNT,
};

struct vprof_costs {
   uint64_t ns[VPROF_COST_COUNT];
};

struct vprof_costs vprof_costs_none(void);
struct vprof_costs vprof_costs_of_calls(const struct vprof_totals *totals);
/* Its wait is all its time off the CPU. */
struct vprof_costs vprof_costs_of_call(const struct vprof_call *call);
struct vprof_costs vprof_costs_of_frame(const struct vprof_frame *frame);

static inline double
vprof_value_real(uint64_t value)
{
   return value == VPROF_NONE ? NAN : (double)value;
}

/* What a frame asks for, which is the same however busy the machine is. */
static inline bool
vprof_metric_is_work(enum vprof_metric metric)
{
   return vprof_metric_infos[metric].group == VPROF_METRIC_GROUP_PER_FRAME;
}

/* Each is of a mean timed frame, or NAN. */
struct vprof_means {
   union {
      struct {
         double ns[VPROF_COST_COUNT];
         double shares_ns[VPROF_LIMIT_COUNT];
         double work[VPROF_METRIC_COUNT]; /* NAN for the other metrics */
      };
      double all[VPROF_COST_COUNT + VPROF_LIMIT_COUNT + VPROF_METRIC_COUNT];
   };
};

/* Values that are kept for each timed frame. */
enum vprof_series {
   VPROF_SERIES_FRAME,
   VPROF_SERIES_GUEST,
   VPROF_SERIES_IDLE,
   VPROF_SERIES_SLEEP,        /* idle, without waiting for a processor */
   VPROF_SERIES_SPARE,        /* idle, presenting, or waiting for a real GPU */
   VPROF_SERIES_REAL_GPU,     /* not a software renderer's time, which is the host's CPU time */
   VPROF_SERIES_HOST_PROCESS, /* the CPU time of all its threads */
   VPROF_SERIES_REFERENCE,    /* the time that the host needed for a fixed loop */
   VPROF_SERIES_COUNT,
};

struct vprof_run {
   const struct vprof_recorded_context *context;
   struct vprof_timed_frames timed;
   struct vprof_means means;
   double *series[VPROF_SERIES_COUNT]; /* by place among the timed frames; NAN where not known */
   unsigned hitches;
};

/* The old or the new. Runs with no timed frame are left out, unless all are such. */
struct vprof_runs {
   const struct vprof_profile *profile;
   struct vprof_run *of;
   unsigned count;
   unsigned left_out;
   uint64_t frames_timed;
   struct vprof_means means; /* over the runs */
};

enum vprof_age {
   VPROF_OLD,
   VPROF_NEW,
   VPROF_AGES
};

struct vprof_comparison {
   struct vprof_runs runs[VPROF_AGES];
   struct vprof_frame_range range;
   bool has_selector;  /* the user chose the context */
   bool paired;        /* all runs have the same frames */
   bool in_totals;     /* one side has no timed frame, so each run counts as a single one */
   uint64_t unmatched; /* frames or draws that only one side has */
   struct vprof_diff_sums *sums; /* by function, program and so on, as far as they were needed */
};

/* Takes from each run the context that the selector, which may be NULL, would choose. */
bool vprof_comparison_init(struct vprof_comparison *comparison, const struct vprof_profile *old,
                           const struct vprof_profile *new, const char *selector,
                           struct vprof_frame_range range, GError **error);
void vprof_comparison_finish(struct vprof_comparison *comparison);

/* Those of its run that have timed frames, in the profile's order. */
GPtrArray *vprof_contexts_beside(const struct vprof_recorded_context *context);
/* Whether two such lists are of the same contexts, place by place. */
bool vprof_contexts_match(const GPtrArray *these, const GPtrArray *those);

/* In diff_sums.c. The first reads in one walk what each table would otherwise read for itself. */
void vprof_diff_sums_read(struct vprof_comparison *comparison);
void vprof_diff_sums_destroy(struct vprof_diff_sums *sums);

/* One that stands for all of a side's runs. */
static inline const struct vprof_recorded_context *
vprof_comparison_context(const struct vprof_comparison *comparison, enum vprof_age age)
{
   return comparison->runs[age].of[0].context;
}

#endif
