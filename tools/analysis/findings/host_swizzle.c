/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_host_swizzle = {
   .why = "GLES has no BGRA textures, which windows usually are. So a GLES host swaps red and "
          "blue on its CPU in each upload and readback. Any host rescales 24-bit depth in the "
          "same way.",
   .fix =
      "Have the program transfer RGBA, and no depth. For its window, run the host as desktop GL, "
      "whose driver may do it faster: gl=core in QEMU's -display, or no --use-gles for vtest.",
   .before =
      "glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, w, h, 0, GL_BGRA, GL_UNSIGNED_BYTE, pixels);\n",
   .after =
      "glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, w, h, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);\n",
};

void
vprof_check_host_swizzle(struct vprof_check *check)
{
   struct vprof_finding *finding =
      vprof_found_slow_path(check, &(struct vprof_slow_path_rule){VPROF_SLOW_HOST_SWIZZLE, "frame",
                                                                  .saves = VPROF_SAVES_HOST});

   if (finding)
      finding->evidence = vprof_sentence(
         "It takes the host %s a frame.",
         vprof_text_duration(check->summary->slow_paths.of[VPROF_SLOW_HOST_SWIZZLE].all.host_ns /
                             check->summary->frames_timed)
            .text);
}
