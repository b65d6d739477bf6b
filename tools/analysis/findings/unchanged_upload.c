/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_unchanged_upload = {
   .why = "An upload is copied in the guest, and again on the host, whether or not the data is "
          "new. Two uploads in 61 to the same place are hashed, and the rest are taken to be "
          "like them.",
   .fix = "Upload only when the data has changed.",
   .before = "glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, w, h, format, type, pixels);\n",
   .after = "if (changed)\n"
            "   glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, w, h, format, type, pixels);\n",
};

void
vprof_check_unchanged_upload(struct vprof_check *check)
{
   vprof_found_slow_path(check, &(struct vprof_slow_path_rule){VPROF_SLOW_UNCHANGED_UPLOAD,
                                                               "upload", .saves = VPROF_SAVES_ALL});
}
