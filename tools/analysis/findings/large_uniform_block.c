/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_large_uniform_block = {
   .why = "When any uniform of a stage changes, all of that stage's default block goes into the"
          " command buffer, and the host sets all of it. Blocks of 1 KiB or more count, if "
          "samples show that at most a quarter has changed. The host alone cannot tell that.",
   .fix = "Move the large uniforms that seldom change into a uniform buffer.",
   .before = "uniform mat4 bones[200];\n"
             "uniform vec4 tint; /* set for each draw */\n",
   .after = "uniform Bones { mat4 bones[200]; };\n"
            "uniform vec4 tint;\n",
};

void
vprof_check_large_uniform_block(struct vprof_check *check)
{
   vprof_found_slow_path(check, &(struct vprof_slow_path_rule){VPROF_SLOW_LARGE_UNIFORM_BLOCK,
                                                               "block", .saves = VPROF_SAVES_ALL,
                                                               .least_count = 4});
}
