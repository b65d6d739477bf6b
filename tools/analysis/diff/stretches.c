/* SPDX-License-Identifier: MIT */

#include "stretches.h"

#include "analysis/estimate.h"

/* Neighbouring frames are alike, so scatter is judged between stretches of them. */
#define STRETCHES 20
/* In median deviations: a stretch that is further out is not of the same scatter. */
#define OUTLYING 4.5

/* The mean frame of each, over all runs; or NAN. */
static void
measure(const struct vprof_runs *runs, double means_ns[STRETCHES])
{
   double sums_ns[STRETCHES] = {0}, frames[STRETCHES] = {0};

   for (unsigned i = 0; i < runs->count; i++) {
      const GArray *lengths = runs->of[i].timed.lengths;

      for (uint64_t place = 0; place < lengths->len; place++) {
         uint64_t stretch = place * MIN(lengths->len, STRETCHES) / lengths->len;

         sums_ns[stretch] += (double)g_array_index(lengths, uint64_t, place);
         frames[stretch]++;
      }
   }
   for (unsigned i = 0; i < STRETCHES; i++)
      means_ns[i] = sums_ns[i] / frames[i];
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

bool
vprof_frames_moved(const struct vprof_comparison *comparison)
{
   double old_ns = comparison->runs[VPROF_OLD].means.ns[VPROF_COST_FRAME];
   double new_ns = comparison->runs[VPROF_NEW].means.ns[VPROF_COST_FRAME];
   double old[STRETCHES], new[STRETCHES];

   measure(&comparison->runs[VPROF_OLD], old);
   measure(&comparison->runs[VPROF_NEW], new);

   double margin_ns = comparison->paired && old_ns > 0 && new_ns > 0
                         ? paired_margin(old, new)
                         : hypot(margin_of(old), margin_of(new));
   return fabs(new_ns - old_ns) > (isfinite(margin_ns) ? margin_ns : 0);
}
