/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_small_uploads = {
   .why = "Each upload is a command of its own, with a check of whether its target is in use, "
          "and a call into the host's driver. That costs more than copying a few kilobytes.",
   .fix = "Gather the changes in the program's memory, and send them in one upload.",
   .before = "for (i = 0; i < count; i++)\n"
             "   glTexSubImage2D(GL_TEXTURE_2D, 0, x[i], y[i], 8, 8, format, type, glyph[i]);\n",
   .after = "for (i = 0; i < count; i++)\n"
            "   copy_into(atlas, x[i], y[i], glyph[i]);\n"
            "glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, w, h, format, type, atlas);\n",
};

void
vprof_check_small_uploads(struct vprof_check *check)
{
   vprof_found_slow_path(check, &(struct vprof_slow_path_rule){VPROF_SLOW_SMALL_UPLOADS, "upload",
                                                               .saves = VPROF_SAVES_ALL,
                                                               .least_count = 16});
}
