/* SPDX-License-Identifier: MIT */

/* Statistics of any number of durations, in memory that does not grow with them.
 *
 * The median is exact all the same, at the price of seeing every value twice.
 * The first round only counts them into coarse buckets. The second counts each
 * value that is in a bucket where the middle has turned out to lie.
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
   uint64_t *buckets;

   unsigned middle_buckets[2];
   uint64_t below;     /* how many are in the buckets before those */
   GHashTable *middle; /* counts by value */
};

/* Each is VPROF_NONE without values, and the deviation is with only one. */
struct vprof_statistics {
   uint64_t mean_ns, median_ns, min_ns, max_ns, stddev_ns;
};

/* Both ignore VPROF_NONE. */
void vprof_distribution_add(struct vprof_distribution *distribution, uint64_t ns);
void vprof_distribution_add_again(struct vprof_distribution *distribution, uint64_t ns);

struct vprof_statistics
vprof_distribution_statistics(const struct vprof_distribution *distribution);
void vprof_distribution_finish(struct vprof_distribution *distribution);

#endif
