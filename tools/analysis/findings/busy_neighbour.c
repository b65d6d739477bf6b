/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_busy_neighbour = {
   .why = "One thread of the VMM serves all of a VM's GL contexts, a command buffer at a time. "
          "While it draws or compiles for another program, this one waits.",
   .fix = "Find the other program with 'virglprof host' and 'report --by process'. Limit its "
          "frame rate, or move it to a VM of its own, which has its own thread.",
};

void
vprof_check_busy_neighbour(struct vprof_check *check)
{
   const struct vprof_summary *summary = check->summary;
   uint64_t others_ns = summary->counted.total.others_ns;

   if (others_ns > summary->counted.total.frame_ns / 100)
      vprof_found_cost(
         check, summary->limit == VPROF_LIMIT_CAPPED ? 0 : others_ns,
         "It is not your draws: other contexts hold the host, which serves one at a time.", NULL);
}
