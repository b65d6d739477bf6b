/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_software_host = {
   .why = "The VMM found no GPU, or may not open it, so Mesa's llvmpipe draws everything on the"
          " host's CPU. A guest cannot tell from its frame rate alone. Its renderer's name "
          "holds the host's.",
   .fix = "Let the VMM's user open /dev/dri/renderD128, usually through the group render, and "
          "unset LIBGL_ALWAYS_SOFTWARE. QEMU: -display "
          "egl-headless,rendernode=/dev/dri/renderD128. libvirt: <gl enable='yes' "
          "rendernode='/dev/dri/renderD128'/> in <graphics>. crosvm: --gpu "
          "backend=virglrenderer,egl=true.",
};

void
vprof_check_software_host(struct vprof_check *check)
{
   const struct vprof_recorded_context *context = check->context;
   const char *host = vprof_side_info(&context->host, "renderer"),
              *guest = vprof_side_info(&context->guest, "renderer");

   if (vprof_side_number(&context->host, "software") == 1)
      vprof_found(check, vprof_sentence("Its GL is %s.", host ? host : "a software renderer"),
                  NULL);
   else if (!context->host.present && guest &&
            g_regex_match_simple("^virgl.*(llvmpipe|softpipe|swiftshader)", guest, G_REGEX_CASELESS,
                                 0))
      vprof_found(check, vprof_sentence("The guest's renderer is %s.", guest), NULL);
}
