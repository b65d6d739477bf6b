/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_slow_blit = {
   .why = "Where the host's glBlitFramebuffer cannot do a blit, virglrenderer changes to a "
          "context of its own, draws with a shader, and changes back, with a fence each way. A "
          "copy of a format that it cannot render goes through its CPU.",
   .fix = "Blit between images of one format, and resolve multisampling without scaling or "
          "flipping.",
   .before = "glRenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH32F_STENCIL8, w, h);\n"
             "/* and a blit into it from GL_DEPTH_COMPONENT32F */\n",
   .after = "glRenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH_COMPONENT32F, w, h);\n",
};

void
vprof_check_slow_blit(struct vprof_check *check)
{
   vprof_found_slow_path(
      check, &(struct vprof_slow_path_rule){VPROF_SLOW_BLIT, "blit",
                                            .saves = VPROF_SAVES_HOST | VPROF_SAVES_AT_MOST});
}
