/* SPDX-License-Identifier: MIT */

#include "change.h"

#include <stdlib.h>

/* A damaged capture can hold any value, and an int64_t must hold the result. */
#define MOST_NS     1e18
#define LARGE_RATIO 2

struct vprof_change
vprof_change_of(enum vprof_cost cost)
{
   static const char *const words[VPROF_COST_COUNT] = {"frame", "guest", "wait",   "idle",
                                                       "host",  "gpu",   "untimed"};

   return (struct vprof_change){
      .frame = VPROF_NONE,
      .gl_call = VPROF_NONE,
      .program = VPROF_NONE,
      .old_program = VPROF_NONE,
      .metric = words[cost],
      .outlier = VPROF_NONE,
   };
}

static int64_t
rounded(double ns)
{
   return isnan(ns) ? VPROF_SIGNED_NONE : llround(CLAMP(ns, -MOST_NS, MOST_NS));
}

static struct vprof_spread
relative(struct vprof_spread runs)
{
   return (struct vprof_spread){runs.count, 1, runs.squares / runs.mean / runs.mean};
}

/* Noise grows with a time. Where one is many times the other, the longer one's noise could hide the
 * difference, so there the interval is that of their ratio.
 */
static struct vprof_estimate
estimate_change(struct vprof_spread before, struct vprof_spread after)
{
   struct vprof_estimate plain = vprof_estimate_difference(before, after);

   if (!(plain.low <= 0 && plain.high >= 0) || MIN(before.mean, after.mean) <= 0 ||
       MAX(before.mean, after.mean) < LARGE_RATIO * MIN(before.mean, after.mean))
      return plain;

   struct vprof_estimate error = vprof_estimate_difference(relative(before), relative(after));
   struct vprof_estimate scaled = {plain.value, after.mean * exp(error.low) - before.mean,
                                   after.mean * exp(error.high) - before.mean};
   return scaled.low > 0 || scaled.high < 0 ? scaled : plain;
}

void
vprof_change_set(struct vprof_change *change, const struct vprof_spread runs_ns[VPROF_AGES],
                 const bool absent[VPROF_AGES])
{
   double old_ns = runs_ns[VPROF_OLD].mean, new_ns = runs_ns[VPROF_NEW].mean;
   struct vprof_estimate difference = estimate_change(runs_ns[VPROF_OLD], runs_ns[VPROF_NEW]);

   change->old_ns = absent[VPROF_OLD] ? VPROF_NONE : (uint64_t)rounded(old_ns);
   change->new_ns = absent[VPROF_NEW] ? VPROF_NONE : (uint64_t)rounded(new_ns);
   change->difference_ns = rounded(new_ns - old_ns);
   change->size_ns = (uint64_t)llabs(change->difference_ns);
   change->ratio = old_ns > 0 && !absent[VPROF_NEW] ? new_ns / old_ns : NAN;
   change->low_ns = rounded(difference.low);
   change->high_ns = rounded(difference.high);
   change->significant =
      isnan(difference.low) ? VPROF_NONE : change->low_ns > 0 || change->high_ns < 0;
}

struct vprof_change
vprof_change_in_whole(const struct vprof_comparison *comparison, enum vprof_cost cost)
{
   struct vprof_change change = vprof_change_of(cost);
   struct vprof_spread runs_ns[VPROF_AGES] = {0};

   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      for (unsigned i = 0; i < comparison->runs[age].count; i++)
         vprof_spread_add(&runs_ns[age], comparison->runs[age].of[i].means.ns[cost]);
      if (!runs_ns[age].count)
         return (struct vprof_change){0};
   }
   vprof_change_set(&change, runs_ns, (bool[VPROF_AGES]){0});
   return change;
}
