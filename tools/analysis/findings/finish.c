/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_finish = {
   .why = "glFinish, or a wait for a fence of the same frame, stops the guest until the host "
          "and the GPU are idle. The three then take turns, and each wait adds the time that "
          "the VMM takes to signal a fence.",
   .fix = "Delete it, as GL orders the calls of one context by itself. If it guards an "
          "unsynchronized map or another context's use, or paces the program, wait for the "
          "fence of an earlier frame instead.",
   .before = "draw_shadows();\n"
             "glFinish();\n"
             "draw_scene();\n",
   .after = "draw_shadows();\n"
            "draw_scene();\n",
};

void
vprof_check_finish(struct vprof_check *check)
{
   vprof_found_slow_path(
      check, &(struct vprof_slow_path_rule){VPROF_SLOW_FINISH, "wait", .saves = VPROF_SAVES_ALL});
}
