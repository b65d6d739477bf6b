/* SPDX-License-Identifier: MIT */

#include "least.h"

#include "analysis/estimate.h"

/* Of a run's frames. The very cheapest may owe that to how its time was booked. */
#define CHEAPEST_SHARE 0.05

static GArray *
make_figures(size_t count)
{
   return g_array_set_size(g_array_new(false, true, sizeof(double)), (unsigned)count);
}

/* Each figure is divided by the shape at its place, if there is one. */
static double
quantile_of(const struct vprof_run *run, enum vprof_series series, const double *shape,
            size_t places, double share)
{
   size_t length = run->timed.numbers->len, count = 0;
   g_autoptr(GArray) room = make_figures(length);
   double *figures = (double *)room->data;

   for (size_t i = 0; i < length; i++) {
      figures[count] = run->series[series][i] / (shape ? shape[i * places / length] : 1);
      count += isfinite(figures[count]) != 0;
   }
   return 2 * count > length ? vprof_quantile(figures, count, share) : NAN;
}

double
vprof_least_quantile(const struct vprof_run *runs, unsigned count, enum vprof_series series,
                     double share)
{
   double least = NAN;

   for (unsigned i = 0; i < count; i++)
      least = fmin(least, quantile_of(&runs[i], series, NULL, 0, share));
   return least;
}

/* At each place in a run, as much of the frame's distance from its run's median as all runs have.
 */
static GArray *
find_shape(const struct vprof_run *runs, unsigned count, enum vprof_series series, size_t places)
{
   g_autoptr(GArray) room = make_figures(count);
   GArray *result = make_figures(places);
   double *medians = (double *)room->data, *shape = (double *)result->data;

   for (unsigned i = 0; i < count; i++)
      medians[i] = quantile_of(&runs[i], series, NULL, 0, 0.5);
   for (size_t place = 0; place < places; place++) {
      double low = NAN, high = NAN;

      for (unsigned i = 0; i < count; i++) {
         double ratio =
            runs[i].series[series][place * runs[i].timed.numbers->len / places] / medians[i];

         low = fmin(low, ratio);
         high = fmax(high, ratio);
      }
      shape[place] = low > 1 ? low : high < 1 ? high : 1;
   }
   return result;
}

struct vprof_least
vprof_least_of(const struct vprof_run *runs, unsigned count, enum vprof_series series)
{
   size_t places = runs->timed.numbers->len;
   g_autoptr(GArray) found = find_shape(runs, count, series, places);
   const double *shape = (const double *)found->data;
   double mean = 0, best = INFINITY, second = INFINITY;
   const struct vprof_run *run = runs;

   for (size_t place = 0; place < places; place++)
      mean += shape[place] / (double)places;
   for (unsigned i = 0; i < count; i++) {
      double ns = mean * quantile_of(&runs[i], series, shape, places, CHEAPEST_SHARE);

      if (isnan(ns))
         return (struct vprof_least){NAN, NAN, run};
      run = ns < best ? &runs[i] : run;
      second = fmin(second, fmax(best, ns));
      best = fmin(best, ns);
   }
   return (struct vprof_least){best, count > 1 ? second / best - 1 : NAN, run};
}
