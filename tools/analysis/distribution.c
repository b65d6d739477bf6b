/* SPDX-License-Identifier: MIT */

#include "distribution.h"

#include <math.h>

struct counted {
   uint64_t value, count;
};

void
vprof_distribution_add(struct vprof_distribution *distribution, uint64_t ns)
{
   if (ns == VPROF_NONE)
      return;
   if (!distribution->count++) {
      distribution->first = distribution->min = ns;
      distribution->counts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
   }

   double step = (double)(int64_t)(ns - distribution->first);
   distribution->sum += step;
   distribution->squares += step * step;
   distribution->min = MIN(distribution->min, ns);
   distribution->max = MAX(distribution->max, ns);

   struct counted *counted = g_hash_table_lookup(distribution->counts, &ns);
   if (counted)
      counted->count++;
   else
      g_hash_table_add(distribution->counts, g_memdup2(&(struct counted){ns, 1}, sizeof(*counted)));
}

static uint64_t
value_at(const GList *sorted, uint64_t rank)
{
   for (uint64_t passed = 0; sorted; sorted = sorted->next) {
      const struct counted *counted = sorted->data;

      passed += counted->count;
      if (passed > rank)
         return counted->value;
   }
   return VPROF_NONE;
}

struct vprof_statistics
vprof_distribution_end(struct vprof_distribution *distribution)
{
   if (!distribution->count)
      return (struct vprof_statistics){VPROF_NONE, VPROF_NONE, VPROF_NONE, VPROF_NONE, VPROF_NONE};

   double count = (double)distribution->count;
   double spread = distribution->squares - distribution->sum * distribution->sum / count;
   g_autoptr(GHashTable) counts = g_steal_pointer(&distribution->counts);
   g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(counts), vprof_value_compare);
   uint64_t lower = value_at(sorted, (distribution->count - 1) / 2);
   uint64_t upper = value_at(sorted, distribution->count / 2);

   return (struct vprof_statistics){
      .mean_ns = distribution->first + (uint64_t)llround(distribution->sum / count),
      .median_ns = lower + (upper - lower + 1) / 2,
      .min_ns = distribution->min,
      .max_ns = distribution->max,
      .stddev_ns = count > 1 ? (uint64_t)llround(sqrt(fmax(spread, 0) / (count - 1))) : VPROF_NONE,
   };
}
