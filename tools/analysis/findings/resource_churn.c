/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_resource_churn = {
   .why = "The guest keeps old buffers for reuse, but never textures or render targets. Each "
          "new one is a request to the host, which allocates it and clears its memory. A buffer"
          " that is replaced whole while in use needs new storage too.",
   .fix = "Keep them in a pool, and fill them with glTexSubImage. For buffers, use one large "
          "ring of a fixed size.",
   .before =
      "glGenTextures(1, &texture);\n"
      "glBindTexture(GL_TEXTURE_2D, texture);\n"
      "glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, w, h, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);\n"
      "draw();\n"
      "glDeleteTextures(1, &texture);\n",
   .after = "glBindTexture(GL_TEXTURE_2D, pool[next++ % count]);\n"
            "glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, w, h, GL_RGBA, GL_UNSIGNED_BYTE, pixels);\n"
            "draw();\n",
};

void
vprof_check_resource_churn(struct vprof_check *check)
{
   struct vprof_finding *finding = vprof_found_slow_path(
      check, &(struct vprof_slow_path_rule){VPROF_SLOW_RESOURCE_CHURN, "new resource",
                                            .saves = VPROF_SAVES_ALL,
                                            .least_count = check->context->guest.present ? 0 : 4});

   if (finding && finding->object && g_regex_match_simple("^(a )?buffer", finding->object, 0, 0))
      finding->fix = "Append to unused ranges of one large buffer of a fixed size, and replace it "
                     "only when it is full.";
}
