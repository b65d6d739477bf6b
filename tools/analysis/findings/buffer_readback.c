/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_buffer_readback = {
   .why = "Each read of a buffer that the host has written waits for the host, fetches the "
          "range, and waits again. The guest keeps no note that nothing has changed since the "
          "last read.",
   .fix = "Read once, in one range, and keep a copy.",
   .before = "for (i = 0; i < count; i++)\n"
             "   glGetBufferSubData(target, i * size, size, &results[i]);\n",
   .after = "glGetBufferSubData(target, 0, count * size, results);\n",
};

void
vprof_check_buffer_readback(struct vprof_check *check)
{
   vprof_found_slow_path(check, &(struct vprof_slow_path_rule){VPROF_SLOW_BUFFER_READBACK, "read",
                                                               .saves = VPROF_SAVES_ALL});
}
