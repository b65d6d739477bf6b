/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_upload_from_pbo = {
   .why = "VirGL has no copy from a buffer to a texture on the host. So the data goes to the "
          "host as a buffer, and the guest then maps that buffer and sends the same bytes again"
          " as a texture.",
   .fix = "Upload straight from the program's memory.",
   .before = "glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);\n"
             "glBufferSubData(GL_PIXEL_UNPACK_BUFFER, 0, size, pixels);\n"
             "glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, w, h, GL_RGBA, GL_UNSIGNED_BYTE, NULL);\n",
   .after = "glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, w, h, GL_RGBA, GL_UNSIGNED_BYTE, pixels);\n",
};

void
vprof_check_upload_from_pbo(struct vprof_check *check)
{
   vprof_found_slow_path(check, &(struct vprof_slow_path_rule){VPROF_SLOW_UPLOAD_FROM_PBO, "upload",
                                                               .saves = VPROF_SAVES_ALL});
}
