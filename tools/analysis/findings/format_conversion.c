/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_format_conversion = {
   .why = "Other drivers convert pixels on the GPU. VirGL turns those paths off, so Mesa "
          "converts each pixel on the guest's CPU. RGB counts too, since it is stored with a "
          "fourth byte.",
   .fix = "Use the image's own format and type, such as GL_RGBA and GL_UNSIGNED_BYTE for "
          "GL_RGBA8, or make the image in the format that the pixels have.",
   .before = "glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, w, h, 0, GL_RGB, GL_FLOAT, pixels);\n",
   .after =
      "glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, w, h, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);\n",
};

void
vprof_check_format_conversion(struct vprof_check *check)
{
   vprof_found_slow_path(check,
                         &(struct vprof_slow_path_rule){VPROF_SLOW_FORMAT_CONVERSION, "conversion",
                                                        .saves = VPROF_SAVES_GUEST});
}
