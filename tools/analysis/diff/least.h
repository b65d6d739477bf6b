/* SPDX-License-Identifier: MIT */

/* What a mean frame costs when the machine is at its best.
 *
 * Other work only ever adds time, and a processor is slowed for seconds at a time by whatever
 * shares its core. So the cheapest frames of several runs say more than their mean. Frames that
 * are expensive in every run keep their weight, so that a cheap menu cannot stand for a whole game.
 */

#ifndef VPROF_LEAST_H
#define VPROF_LEAST_H

#include "comparison.h"

struct vprof_least {
   double ns;  /* in the best run; NAN if one has too few figures */
   double gap; /* how much more expensive the second best is, as a share; NAN with one run */
   const struct vprof_run *run; /* the best */
};

struct vprof_least vprof_least_of(const struct vprof_run *runs, unsigned count,
                                  enum vprof_series series);
/* The lowest of each run's quantiles, with all frames taken as alike; or NAN. */
double vprof_least_quantile(const struct vprof_run *runs, unsigned count, enum vprof_series series,
                            double share);

#endif
