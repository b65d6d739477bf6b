/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_mipmaps_each_frame = {
   .why = "VirGL has no command for glGenerateMipmap, so each level is a blit of its own. A call "
          "counts only if nothing can have written the texture since the last one.",
   .fix = "Call glGenerateMipmap only when the image has changed.",
   .before = "glBindTexture(GL_TEXTURE_2D, texture);\n"
             "glGenerateMipmap(GL_TEXTURE_2D);\n",
   .after = "glBindTexture(GL_TEXTURE_2D, texture);\n"
            "if (changed)\n"
            "   glGenerateMipmap(GL_TEXTURE_2D);\n",
};

void
vprof_check_mipmaps_each_frame(struct vprof_check *check)
{
   vprof_found_slow_path(check, &(struct vprof_slow_path_rule){VPROF_SLOW_MIPMAPS_EACH_FRAME,
                                                               "call", .saves = VPROF_SAVES_ALL});
}
