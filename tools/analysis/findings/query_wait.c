/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_query_wait = {
   .why = "To ask for a result, or only whether it is available, submits the commands so far if"
          " the query is among them. The result then takes until the GPU has caught up.",
   .fix = "Read results one or two frames later, or let glBeginConditionalRender use them on "
          "the host.",
   .before = "glEndQuery(GL_SAMPLES_PASSED);\n"
             "glGetQueryObjectuiv(query, GL_QUERY_RESULT, &samples);\n",
   .after = "glEndQuery(GL_SAMPLES_PASSED);\n"
            "glGetQueryObjectuiv(query_of_two_frames_ago, GL_QUERY_RESULT, &samples);\n",
};

void
vprof_check_query_wait(struct vprof_check *check)
{
   /* Over vtest even a result that has long been ready is asked of the host. */
   unsigned saves = VPROF_SAVES_ALL | (check->context->has_device ? 0 : VPROF_SAVES_NO_LATENCY);

   vprof_found_slow_path(
      check, &(struct vprof_slow_path_rule){VPROF_SLOW_QUERY_WAIT, "read", .saves = saves});
}
