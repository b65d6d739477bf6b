/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_software_fallback = {
   .why = "VirGL has nothing for GL_SELECT, GL_FEEDBACK, glBitmap or glDrawPixels. For the "
          "first two Mesa transforms the vertices on the guest's CPU. For the others it makes a"
          " texture, uploads it and draws a quad.",
   .fix = "Draw text and images from textures that you keep. Pick objects by drawing each in "
          "its own colour, or by a ray on the CPU.",
   .before = "glRasterPos2i(x, y);\n"
             "glBitmap(8, 13, 0, 0, 8, 0, glyph);\n",
   .after = "glBindTexture(GL_TEXTURE_2D, atlas);\n"
            "glDrawArrays(GL_TRIANGLES, 0, 6 * glyph_count);\n",
};

void
vprof_check_software_fallback(struct vprof_check *check)
{
   vprof_found_slow_path(check, &(struct vprof_slow_path_rule){VPROF_SLOW_SOFTWARE_FALLBACK, "call",
                                                               .saves = VPROF_SAVES_ALL});
}
