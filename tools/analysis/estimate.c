/* SPDX-License-Identifier: MIT */

#include "estimate.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

/* Student's t with 0.5% in each tail. */
static double
critical_t(size_t freedom)
{
   static const double first[] = {63.657, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250};
   double n = (double)freedom;

   if (freedom <= sizeof(first) / sizeof(first[0]))
      return first[freedom - 1];
   return 2.5758 + 4.9166 / n + 8.8348 / (n * n) + 13.4 / (n * n * n);
}

static int
ascending(const void *a, const void *b)
{
   double x = *(const double *)a, y = *(const double *)b;

   return (x > y) - (x < y);
}

/* One value in `cut_one_in` is cut from each end. */
static struct vprof_estimate
trimmed_mean(double *values, size_t count, size_t cut_one_in)
{
   size_t n = 0;

   for (size_t i = 0; i < count; i++) {
      if (isfinite(values[i]))
         values[n++] = values[i];
   }
   if (n < VPROF_MIN_ROUNDS)
      return (struct vprof_estimate){NAN, NAN, NAN};
   qsort(values, n, sizeof(*values), ascending);

   size_t cut = n / cut_one_in, kept = n - 2 * cut;
   double least = values[cut], most = values[n - 1 - cut], sum = 0, squares = 0;
   for (size_t i = cut; i < n - cut; i++)
      sum += values[i];

   /* For the spread, what was cut counts as the nearest value that was kept. */
   double centre = (sum + (double)cut * (least + most)) / (double)n;
   for (size_t i = 0; i < n; i++)
      squares += pow(fmin(fmax(values[i], least), most) - centre, 2);

   double value = sum / (double)kept;
   double margin = critical_t(kept - 1) * sqrt(squares / (double)(kept * (kept - 1)));
   return (struct vprof_estimate){value, value - margin, value + margin};
}

struct vprof_estimate
vprof_estimate(double *values, size_t count)
{
   return trimmed_mean(values, count, 5);
}

double
vprof_mean_margin(double *values, size_t count)
{
   struct vprof_estimate mean = trimmed_mean(values, count, SIZE_MAX);

   return mean.high - mean.value;
}

double
vprof_quantile(double *values, size_t count, double share)
{
   qsort(values, count, sizeof(*values), ascending);
   return values[(size_t)(share * (double)count)];
}

double
vprof_median_deviation(double *values, size_t count)
{
   double median = vprof_quantile(values, count, 0.5);

   for (size_t i = 0; i < count; i++)
      values[i] = fabs(values[i] - median);
   return vprof_quantile(values, count, 0.5);
}

void
vprof_spread_add(struct vprof_spread *spread, double value)
{
   double distance = value - spread->mean;

   if (isnan(value))
      return;
   spread->mean += distance / ++spread->count;
   spread->squares += distance * (value - spread->mean);
}

struct vprof_estimate
vprof_estimate_difference(struct vprof_spread a, struct vprof_spread b)
{
   double value = b.mean - a.mean, freedom = a.count + b.count - 2;

   if (!a.count || !b.count || !freedom)
      return (struct vprof_estimate){a.count && b.count ? value : NAN, NAN, NAN};

   double variance = (a.squares + b.squares) / freedom * (1 / a.count + 1 / b.count);
   if (a.count > 1 && b.count > 1 && variance > 0) {
      double x = a.squares / (a.count - 1) / a.count, y = b.squares / (b.count - 1) / b.count;

      variance = x + y;
      freedom = variance * variance / (x * x / (a.count - 1) + y * y / (b.count - 1));
   }

   double margin = critical_t((size_t)fmax(1, round(freedom))) * sqrt(variance);
   return (struct vprof_estimate){value, value - margin, value + margin};
}

struct vprof_estimate
vprof_estimate_product(struct vprof_estimate a, struct vprof_estimate b)
{
   double value = a.value * b.value;
   double margin = hypot((a.high - a.value) * b.value, (b.high - b.value) * a.value);

   return (struct vprof_estimate){value, value - margin, value + margin};
}
