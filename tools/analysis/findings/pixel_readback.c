/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_pixel_readback = {
   .why = "glReadPixels and glGetTexImage wait for all the work before them, and then for the "
          "copy. They do so with a pack buffer too: VirGL reads the pixels into the guest at "
          "once, and then sends that buffer to the host. A multisampled image is first resolved"
          " into a new texture.",
   .fix = "Read fewer pixels, or less often, and all at once.",
   .before = "for (i = 0; i < count; i++)\n"
             "   glReadPixels(x[i], y[i], 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &picked[i]);\n",
   .after = "if (clicked)\n"
            "   glReadPixels(left, bottom, width, height, GL_RGBA, GL_UNSIGNED_BYTE, area);\n",
};

void
vprof_check_pixel_readback(struct vprof_check *check)
{
   struct vprof_finding *finding =
      vprof_found_slow_path(check, &(struct vprof_slow_path_rule){VPROF_SLOW_PIXEL_READBACK, "read",
                                                                  .saves = VPROF_SAVES_ALL});

   if (finding && strstr(finding->evidence, "pack buffer"))
      finding->fix = "Read straight into the program's memory, since on VirGL the read waits "
                     "either way. Then read fewer pixels, or less often.";
}
