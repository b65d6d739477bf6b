/* SPDX-License-Identifier: MIT */

#include "rule.h"

#define MANY_DRAWS 1000

void
vprof_check_small_draws(struct vprof_check *check)
{
   const struct vprof_summary *summary = check->summary;

   if (summary->limit == VPROF_LIMIT_HOST_CPU &&
       summary->sums.total.draws >= MANY_DRAWS * summary->frames_timed)
      vprof_found_cost(check, summary->counted.total.shares_ns[VPROF_LIMIT_HOST_CPU], NULL,
                       "Each draw has a fixed cost there, so batch or instance them.");
}
