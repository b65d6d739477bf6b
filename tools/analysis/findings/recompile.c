/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_recompile = {
   .why = "Mesa and the host each build some state into a shader: the alpha test, flat shading,"
          " points, the formats of targets and textures, and whether it draws to the window. "
          "The first draw in each new state compiles the program again.",
   .fix = "While loading, draw with the program once in each state that it will be used in. Or "
          "keep that state the same.",
   .before = "glEnable(GL_ALPHA_TEST); /* first in mid-level */\n"
             "draw(fence);\n",
   .after = "glEnable(GL_ALPHA_TEST); /* behind the loading screen too */\n"
            "draw(fence);\n",
};

void
vprof_check_recompile(struct vprof_check *check)
{
   vprof_found_slow_path(
      check, &(struct vprof_slow_path_rule){VPROF_SLOW_RECOMPILE, "new variant",
                                            .saves = VPROF_SAVES_GUEST | VPROF_SAVES_HOST,
                                            .may_be_rare = true});
}
