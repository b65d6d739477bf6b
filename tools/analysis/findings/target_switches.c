/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_target_switches = {
   .why = "At each change of framebuffer the host attaches its images again and checks it, and "
          "the GPU ends a pass. A return to a framebuffer counts if no draw since it was left "
          "sampled a texture that is drawn to. The host alone cannot tell that.",
   .fix = "Draw all that goes to one framebuffer before you go on to the next.",
   .before = "for (i = 0; i < count; i++) {\n"
             "   glBindFramebuffer(GL_FRAMEBUFFER, objects[i].layer);\n"
             "   draw(&objects[i]);\n"
             "}\n",
   .after = "qsort(objects, count, sizeof(*objects), by_layer);\n"
            "/* and then the same loop */\n",
};

void
vprof_check_target_switches(struct vprof_check *check)
{
   struct vprof_finding *finding = vprof_found_slow_path(
      check, &(struct vprof_slow_path_rule){VPROF_SLOW_TARGET_SWITCHES, "return",
                                            .saves = VPROF_SAVES_WAITS, .least_count = 4});

   if (finding && !check->context->guest.present)
      finding->fix = "Unless each reads what the last one drew, as a blur's passes do, draw all "
                     "that goes to one framebuffer before the next.";
}
