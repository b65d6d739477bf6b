/* SPDX-License-Identifier: MIT */

#include "rule.h"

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
   vprof_found_slow_path(check, &(struct vprof_slow_path_rule){
                                   VPROF_SLOW_FREQUENT_FLUSH, "flush", .saves = VPROF_SAVES_ALL,
                                   .least_count = check->context->guest.present ? 0 : 8});
}
