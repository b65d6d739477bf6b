/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_compressed_fallback = {
   .why = "virglrenderer offers ETC2 and ASTC only on a GLES host, whatever the GPU can do, and"
          " a phone may lack S3TC and BPTC. Mesa then decodes each upload on the guest's CPU, "
          "and sends four or more times the bytes.",
   .fix = "Ship a format that the host has: S3TC or BPTC for desktop GL. Or run the host as "
          "GLES, with gl=es in QEMU's -display or --use-gles for vtest.",
   .before = "glCompressedTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RGB8_ETC2, ...);\n",
   .after = "glCompressedTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, ...);\n",
};

void
vprof_check_compressed_fallback(struct vprof_check *check)
{
   vprof_found_slow_path(check, &(struct vprof_slow_path_rule){VPROF_SLOW_COMPRESSED_FALLBACK,
                                                               "image", .saves = VPROF_SAVES_GUEST,
                                                               .may_be_rare = true});
}
