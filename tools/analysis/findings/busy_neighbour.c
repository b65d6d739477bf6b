/* SPDX-License-Identifier: MIT */

#include "rule.h"

void
vprof_check_busy_neighbour(struct vprof_check *check)
{
   uint64_t others_ns = check->summary->counted.total.others_ns;

   if (vprof_explains_sync(check->summary, others_ns))
      vprof_found_cost(
         check, others_ns,
         "It is not your draws: other contexts hold the host, which serves one at a time.",
         "'virglprof host' records them all.");
}
