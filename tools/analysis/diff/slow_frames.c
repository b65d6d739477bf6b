/* SPDX-License-Identifier: MIT */

#include "slow_frames.h"

#include "judgement.h"

/* On each side. */
#define NEIGHBOURS    7
#define MOST_FOR_LOAD 2

static double
need_ns(const struct vprof_run *run, unsigned place, double allowance)
{
   double *const *series = run->series;

   return (series[VPROF_SERIES_GUEST][place] + series[VPROF_SERIES_HOST_PROCESS][place]) /
             allowance +
          series[VPROF_SERIES_SLEEP][place] + fmax(0, series[VPROF_SERIES_REAL_GPU][place]);
}

static double
usual_need_ns(const struct vprof_run *run, unsigned place)
{
   double around[2 * NEIGHBOURS + 1];
   unsigned count = 0;

   for (unsigned i = place - MIN(place, NEIGHBOURS);
        i < MIN(place + NEIGHBOURS + 1, run->timed.numbers->len); i++) {
      around[count] = need_ns(run, i, 1);
      count += !isnan(around[count]);
   }
   return count ? vprof_quantile(around, count, 0.5) : NAN;
}

static int
descending(const void *a, const void *b)
{
   double x = *(const double *)a, y = *(const double *)b;

   return (x < y) - (x > y);
}

GArray *
vprof_longest_frames(const struct vprof_comparison *comparison, enum vprof_age age, unsigned number,
                     enum vprof_length length)
{
   const struct vprof_runs *old = &comparison->runs[VPROF_OLD];
   const struct vprof_run *run = &comparison->runs[age].of[number];
   GArray *lengths = g_array_new(false, false, sizeof(double));
   bool allows = age == VPROF_NEW && length != VPROF_LENGTH_WALL;
   double old_reference_ns = allows ? vprof_mean_reference_ns(old->of, old->count) : NAN;
   double reference_ns = vprof_mean_reference_ns(run, 1);
   /* A thread that is often preempted finds its caches cold, which the reference loop does not. */
   double load = allows ? vprof_busier_by(run, old) : 1;

   for (unsigned i = 0; i < run->timed.numbers->len; i++) {
      double slowness =
         fmax(reference_ns, run->series[VPROF_SERIES_REFERENCE][i]) / old_reference_ns;
      double ns =
         length == VPROF_LENGTH_WALL
            ? run->series[VPROF_SERIES_FRAME][i]
            : need_ns(run, i, fmin(load, MOST_FOR_LOAD) * vprof_slowness_allowance(slowness));

      ns -= length == VPROF_LENGTH_SPIKE ? usual_need_ns(run, i) : 0;
      if (!isnan(ns))
         g_array_append_val(lengths, ns);
   }
   g_array_sort(lengths, descending);
   return lengths;
}
