/* SPDX-License-Identifier: MIT */

/* How far values that vary can be trusted. Every interval here holds at 99%.
 *
 * That is so that several hold together at 95%: an experiment may stop at any
 * of several checks of its data, and a comparison has many rows.
 */

#ifndef VPROF_ESTIMATE_H
#define VPROF_ESTIMATE_H

#include <stddef.h>

#define VPROF_MIN_ROUNDS 4

/* Every member is NAN if there are fewer than VPROF_MIN_ROUNDS values. */
struct vprof_estimate {
   double value, low, high;
};

/* The mean of the middle 60%, so that a hitch moves nothing, with Tukey and
 * McLaughlin's interval. These leave out what is NAN, and reorder the array.
 */
struct vprof_estimate vprof_estimate(double *values, size_t count);
/* Half the interval of the plain mean, or NAN for too few values. */
double vprof_mean_margin(double *values, size_t count);
/* The value that this share of them are below, of at least one. Sorts the array. */
double vprof_quantile(double *values, size_t count, double share);
/* The median distance from the median, of at least one value. Overwrites the array. */
double vprof_median_deviation(double *values, size_t count);

/* Values that are added one by one. Starts as zeros. */
struct vprof_spread {
   double count, mean, squares;
};

/* Leaves out NAN. */
void vprof_spread_add(struct vprof_spread *spread, double value);
/* The second's mean less the first's, with Welch's interval. A single value is taken to spread as
 * the others do. If both are single, the bounds are NAN.
 */
struct vprof_estimate vprof_estimate_difference(struct vprof_spread a, struct vprof_spread b);

/* Their errors are taken to be independent. */
struct vprof_estimate vprof_estimate_product(struct vprof_estimate a, struct vprof_estimate b);

#endif
