/* SPDX-License-Identifier: MIT */

#include "stretches.h"

#include "analysis/estimate.h"

/* Neighbouring frames are alike, so scatter is judged between stretches of them. */
#define STRETCHES 20
/* In median deviations: a stretch that is further out is not of the same scatter. */
#define OUTLYING 4.5

/* What is measured of each frame: a count, or with VPROF_METRIC_FRAME_NS its length. */
struct stretch_sums {
   enum vprof_metric metric;
   struct vprof_timed_frames timed; /* a copy of the run's */
   double totals[STRETCHES], frames[STRETCHES];
};

static void
add(struct stretch_sums *sums, uint64_t place, uint64_t value)
{
   uint64_t count = sums->timed.numbers->len, stretch = place * MIN(count, STRETCHES) / count;

   sums->totals[stretch] += (double)value;
   sums->frames[stretch]++;
}

static void
add_frame(void *data, const struct vprof_frame *frame)
{
   struct stretch_sums *sums = data;
   uint64_t place = vprof_timed_frames_find(&sums->timed, frame->number);

   if (place != VPROF_NONE && frame->values[sums->metric] != VPROF_NONE)
      add(sums, place, frame->values[sums->metric]);
}

/* The mean frame of each, over all runs; or NAN. */
static void
measure(const struct vprof_runs *runs, enum vprof_metric metric, double means[STRETCHES])
{
   struct stretch_sums sums = {.metric = metric};

   for (const struct vprof_run *run = runs->of; run < runs->of + runs->count; run++) {
      sums.timed = run->timed;
      if (metric != VPROF_METRIC_FRAME_NS) {
         vprof_walk(run->context, &(struct vprof_visitor){.frame = add_frame, .data = &sums});
         continue;
      }
      for (uint64_t place = 0; place < run->timed.lengths->len; place++)
         add(&sums, place, g_array_index(run->timed.lengths, uint64_t, place));
   }
   for (unsigned i = 0; i < STRETCHES; i++)
      means[i] = sums.totals[i] / sums.frames[i];
}

/* Of those that are numbers. */
static double
median_of(const double values[STRETCHES], unsigned *count)
{
   double sorted[STRETCHES] = {NAN};

   *count = 0;
   for (unsigned i = 0; i < STRETCHES; i++) {
      if (isfinite(values[i]))
         sorted[(*count)++] = values[i];
   }
   return vprof_quantile(sorted, *count, 0.5);
}

/* A slowdown in part of a run spreads the stretches, so a margin from their spread alone
 * would grow with it, and never let it show. So only the farthest may pass for a hitch.
 */
static double
margin_of(double values[STRETCHES])
{
   double distances[STRETCHES], cut[STRETCHES], farthest = 0;
   unsigned count;
   double middle = median_of(values, &count);

   for (unsigned i = 0; i < STRETCHES; i++) {
      distances[i] = fabs(values[i] - middle);
      farthest = fmax(farthest, distances[i]);
   }

   double limit = OUTLYING * median_of(distances, &count);
   for (unsigned i = 0; i < STRETCHES; i++)
      cut[i] = isnan(values[i]) ? NAN : CLAMP(values[i], middle - limit, middle + limit);
   return fmin(vprof_mean_margin(values, STRETCHES),
               vprof_mean_margin(cut, STRETCHES) + farthest / (count - 1.0));
}

/* Where the frames are the same, their ups and downs are not scatter: only how far each
 * new stretch is from the old one, whether a change multiplies their costs or adds to them.
 */
static double
paired_margin(const double old[STRETCHES], const double new[STRETCHES])
{
   double ratios[STRETCHES], unscaled[STRETCHES], added[STRETCHES];

   for (unsigned i = 0; i < STRETCHES; i++)
      ratios[i] = new[i] / old[i];

   double ratio = median_of(ratios, &(unsigned){0});
   for (unsigned i = 0; i < STRETCHES; i++) {
      unscaled[i] = new[i] - old[i] * ratio;
      added[i] = new[i] - old[i];
   }
   return fmin(margin_of(unscaled), margin_of(added));
}

static bool
moved(const struct vprof_comparison *comparison, enum vprof_metric metric, double old_mean,
      double new_mean)
{
   double old[STRETCHES], new[STRETCHES];

   measure(&comparison->runs[VPROF_OLD], metric, old);
   measure(&comparison->runs[VPROF_NEW], metric, new);

   double margin = comparison->paired && old_mean > 0 && new_mean > 0
                      ? paired_margin(old, new)
                      : hypot(margin_of(old), margin_of(new));
   return fabs(new_mean - old_mean) > (isfinite(margin) ? margin : 0);
}

bool
vprof_frames_moved(const struct vprof_comparison *comparison)
{
   return moved(comparison, VPROF_METRIC_FRAME_NS,
                comparison->runs[VPROF_OLD].means.ns[VPROF_COST_FRAME],
                comparison->runs[VPROF_NEW].means.ns[VPROF_COST_FRAME]);
}

bool
vprof_work_moved(const struct vprof_comparison *comparison, enum vprof_metric work)
{
   return moved(comparison, work, comparison->runs[VPROF_OLD].means.work[work],
                comparison->runs[VPROF_NEW].means.work[work]);
}
