/* SPDX-License-Identifier: MIT */

#include "rule.h"

/* Command buffers of this mean size were mostly sent for being full. */
#define FULL_BYTES (64 * UINT64_C(1024))

const struct vprof_rule_page vprof_page_frequent_flush = {
   .why = "Each glFlush or glFenceSync sends a command buffer. For each of those the host makes"
          " a fence and flushes its own driver, which ends the pass. The first in a frame is "
          "not counted, as it lets the host begin early.",
   .fix = "Flush at most once a frame. The swap does it anyway.",
   .before = "for (i = 0; i < count; i++) {\n"
             "   draw(i);\n"
             "   glFlush();\n"
             "}\n",
   .after = "for (i = 0; i < count; i++)\n"
            "   draw(i);\n",
};

void
vprof_check_frequent_flush(struct vprof_check *check)
{
   const struct vprof_metrics *total = &check->summary->counted.total;
   bool alone = vprof_is_host_only(check->context);

   if (alone && total->command_bytes > total->submits * FULL_BYTES)
      return;

   struct vprof_finding *finding =
      vprof_found_slow_path(check, &(struct vprof_slow_path_rule){VPROF_SLOW_FREQUENT_FLUSH,
                                                                  "flush", .saves = VPROF_SAVES_ALL,
                                                                  .least_count = alone ? 8 : 0});
   if (finding && alone)
      finding->fix = "Flush at most once a frame. To the host, glFinish, a wait for a query and a "
                     "change of context look like glFlush, so look for those too.";
}
