/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_host_swizzle = {
   .why = "GLES has no BGRA textures, which windows usually are. So a GLES host swaps red and "
          "blue on its CPU in each upload and readback. Any host rescales 24-bit depth in the "
          "same way.",
   .fix = "Run the host as desktop GL: gl=on or gl=core in QEMU's -display, or no --use-gles "
          "for vtest. Or have the program use RGBA, and not transfer depth.",
   .before = "qemu-system-x86_64 -display sdl,gl=es ...\n",
   .after = "qemu-system-x86_64 -display sdl,gl=core ...\n",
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
