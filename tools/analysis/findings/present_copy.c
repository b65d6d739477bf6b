/* SPDX-License-Identifier: MIT */

#include "rule.h"

void
vprof_check_present_copy(struct vprof_check *check)
{
   const struct vprof_summary *summary = check->summary;

   if (summary->limit == VPROF_LIMIT_PRESENT && vprof_has_transport(check->context, "vtest"))
      vprof_found_cost(
         check, summary->counted.total.shares_ns[VPROF_LIMIT_PRESENT],
         "vtest copies each frame back to show it, which a virtio-gpu guest does not.", NULL);
}
