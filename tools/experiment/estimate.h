/* SPDX-License-Identifier: MIT */

/* A typical value and its interval, from one figure for each round of an experiment.
 *
 * The value is the mean of the middle 60%, so that a hitch in one block moves
 * nothing, and the interval is Tukey and McLaughlin's for that mean. An
 * experiment may stop at any of VPROF_MAX_LOOKS looks at its data. Each look
 * takes an equal part of the 5% of error, so all of them hold together at 95%.
 */

#ifndef VPROF_ESTIMATE_H
#define VPROF_ESTIMATE_H

#include <stddef.h>

#define VPROF_MAX_LOOKS  5
#define VPROF_MIN_ROUNDS 4

/* Every member is NAN if there are fewer than VPROF_MIN_ROUNDS figures. */
struct vprof_estimate {
   double value, low, high;
};

/* A figure that is NAN is left out. Reorders the array. */
struct vprof_estimate vprof_estimate(double *figures, size_t count);

/* Their errors are taken to be independent. */
struct vprof_estimate vprof_estimate_product(struct vprof_estimate a, struct vprof_estimate b);

#endif
