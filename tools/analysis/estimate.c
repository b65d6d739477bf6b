/* SPDX-License-Identifier: MIT */

#include "estimate.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

/* Student's t with 0.5% in each tail, which is 5% over VPROF_MAX_LOOKS. */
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

/* One figure in `cut_one_in` is cut from each end. */
static struct vprof_estimate
trimmed_mean(double *figures, size_t count, size_t cut_one_in)
{
   size_t n = 0;

   for (size_t i = 0; i < count; i++) {
      if (isfinite(figures[i]))
         figures[n++] = figures[i];
   }
   if (n < VPROF_MIN_ROUNDS)
      return (struct vprof_estimate){NAN, NAN, NAN};
   qsort(figures, n, sizeof(*figures), ascending);

   size_t cut = n / cut_one_in, kept = n - 2 * cut;
   double least = figures[cut], most = figures[n - 1 - cut], sum = 0, squares = 0;
   for (size_t i = cut; i < n - cut; i++)
      sum += figures[i];

   /* For the spread, what was cut counts as the nearest figure that was kept. */
   double centre = (sum + (double)cut * (least + most)) / (double)n;
   for (size_t i = 0; i < n; i++)
      squares += pow(fmin(fmax(figures[i], least), most) - centre, 2);

   double value = sum / (double)kept;
   double margin = critical_t(kept - 1) * sqrt(squares / (double)(kept * (kept - 1)));
   return (struct vprof_estimate){value, value - margin, value + margin};
}

struct vprof_estimate
vprof_estimate(double *figures, size_t count)
{
   return trimmed_mean(figures, count, 5);
}

double
vprof_mean_margin(double *figures, size_t count)
{
   struct vprof_estimate mean = trimmed_mean(figures, count, SIZE_MAX);

   return mean.high - mean.value;
}

double
vprof_median_deviation(double *figures, size_t count)
{
   qsort(figures, count, sizeof(*figures), ascending);

   double median = figures[count / 2];
   for (size_t i = 0; i < count; i++)
      figures[i] = fabs(figures[i] - median);
   qsort(figures, count, sizeof(*figures), ascending);
   return figures[count / 2];
}

struct vprof_estimate
vprof_estimate_product(struct vprof_estimate a, struct vprof_estimate b)
{
   double value = a.value * b.value;
   double margin = hypot((a.high - a.value) * b.value, (b.high - b.value) * a.value);

   return (struct vprof_estimate){value, value - margin, value + margin};
}
