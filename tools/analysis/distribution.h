/* SPDX-License-Identifier: MIT */

/* Exact statistics of any number of durations, each seen once.
 *
 * It counts how often each value comes. That takes little memory, since n
 * different durations add up to n^2 / 2 nanoseconds or more: an hour of calls
 * has fewer than three million, and a real one some thousands.
 */

#ifndef VPROF_DISTRIBUTION_H
#define VPROF_DISTRIBUTION_H

#include <glib.h>

#include "common/base/vprof_value.h"

/* Starts as zeros. */
struct vprof_distribution {
   uint64_t count, min, max;
   uint64_t first;
   double sum, squares; /* of differences from the first, which keeps their precision */
   GHashTable *counts;
};

/* Each is VPROF_NONE without values, and the deviation is with only one. */
struct vprof_statistics {
   uint64_t mean_ns, median_ns, min_ns, max_ns, stddev_ns;
};

/* Ignores VPROF_NONE. */
void vprof_distribution_add(struct vprof_distribution *distribution, uint64_t ns);
/* Frees the counts. */
struct vprof_statistics vprof_distribution_end(struct vprof_distribution *distribution);

#endif
