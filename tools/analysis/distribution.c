/* SPDX-License-Identifier: MIT */

#include "distribution.h"

#include <math.h>

/* Each doubling has 2 to this power of buckets. */
#define FINE_BITS    4
#define BUCKET_COUNT (64 << FINE_BITS)

struct counted {
   uint64_t value, count;
};

static unsigned
bucket_of(uint64_t ns)
{
   unsigned shift = 63 - (unsigned)__builtin_clzll(ns | 1u << FINE_BITS) - FINE_BITS;

   return (shift << FINE_BITS) + (unsigned)(ns >> shift);
}

void
vprof_distribution_add(struct vprof_distribution *distribution, uint64_t ns)
{
   if (ns == VPROF_NONE)
      return;
   if (!distribution->count++) {
      distribution->first = distribution->min = ns;
      distribution->buckets = g_new0(uint64_t, BUCKET_COUNT);
   }

   double step = (double)(int64_t)(ns - distribution->first);
   distribution->sum += step;
   distribution->squares += step * step;
   distribution->min = MIN(distribution->min, ns);
   distribution->max = MAX(distribution->max, ns);
   distribution->buckets[bucket_of(ns)]++;
}

/* With an even count there are two in the middle, and no value lies between them. */
static void
find_middle_buckets(struct vprof_distribution *distribution)
{
   uint64_t passed = 0;
   unsigned bucket = 0;

   for (unsigned i = 0; i < 2; i++) {
      while (passed + distribution->buckets[bucket] <= (distribution->count - 1 + i) / 2)
         passed += distribution->buckets[bucket++];
      distribution->middle_buckets[i] = bucket;
      distribution->below = i ? distribution->below : passed;
   }
   distribution->middle = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

void
vprof_distribution_add_again(struct vprof_distribution *distribution, uint64_t ns)
{
   if (ns == VPROF_NONE || !distribution->count)
      return;
   if (!distribution->middle)
      find_middle_buckets(distribution);

   unsigned bucket = bucket_of(ns);
   if (bucket != distribution->middle_buckets[0] && bucket != distribution->middle_buckets[1])
      return;

   struct counted *counted = g_hash_table_lookup(distribution->middle, &ns);
   if (counted)
      counted->count++;
   else
      g_hash_table_add(distribution->middle, g_memdup2(&(struct counted){ns, 1}, sizeof(*counted)));
}

static uint64_t
value_at(const struct vprof_distribution *distribution, const GList *sorted, uint64_t rank)
{
   for (uint64_t passed = distribution->below; sorted; sorted = sorted->next) {
      const struct counted *counted = sorted->data;

      passed += counted->count;
      if (passed > rank)
         return counted->value;
   }
   return VPROF_NONE;
}

struct vprof_statistics
vprof_distribution_statistics(const struct vprof_distribution *distribution)
{
   if (!distribution->middle)
      return (struct vprof_statistics){VPROF_NONE, VPROF_NONE, VPROF_NONE, VPROF_NONE, VPROF_NONE};

   double count = (double)distribution->count;
   double spread = distribution->squares - distribution->sum * distribution->sum / count;
   g_autoptr(GList) sorted =
      g_list_sort(g_hash_table_get_keys(distribution->middle), vprof_value_compare);
   uint64_t lower = value_at(distribution, sorted, (distribution->count - 1) / 2);
   uint64_t upper = value_at(distribution, sorted, distribution->count / 2);

   return (struct vprof_statistics){
      .mean_ns = distribution->first + (uint64_t)llround(distribution->sum / count),
      .median_ns = lower + (upper - lower + 1) / 2,
      .min_ns = distribution->min,
      .max_ns = distribution->max,
      .stddev_ns = count > 1 ? (uint64_t)llround(sqrt(fmax(spread, 0) / (count - 1))) : VPROF_NONE,
   };
}

void
vprof_distribution_finish(struct vprof_distribution *distribution)
{
   g_clear_pointer(&distribution->middle, g_hash_table_unref);
   g_free(distribution->buckets);
}
