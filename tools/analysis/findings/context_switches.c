/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_context_switches = {
   .why = "To release a context submits its commands, and the host then changes its own GL "
          "context. Each context compiles its shaders again, too. Only this context's side of "
          "each switch is counted.",
   .fix = "Use one context for all of a thread's drawing, and change only the surface or the "
          "framebuffer.",
   .before = "glXMakeCurrent(display, windows[i], contexts[i]);\n",
   .after = "glXMakeCurrent(display, windows[i], context);\n",
};

void
vprof_check_context_switches(struct vprof_check *check)
{
   vprof_found_slow_path(check, &(struct vprof_slow_path_rule){VPROF_SLOW_CONTEXT_SWITCHES,
                                                               "switch", .saves = VPROF_SAVES_ALL,
                                                               .least_count = 2});
}
