/* SPDX-License-Identifier: MIT */

#include "rule.h"

void
vprof_check_slow_submits(struct vprof_check *check)
{
   const struct vprof_summary *summary = check->summary;

   if (summary->limit == VPROF_LIMIT_GUEST_DRIVER &&
       summary->sums.total.kernel_submit_ns > summary->sums.total.driver_ns / 2)
      vprof_found_cost(check, summary->counted.total.shares_ns[VPROF_LIMIT_GUEST_DRIVER],
                       "Most of that is the kernel's, in submits.",
                       "'report --by submit' says why each was sent.");
}
