/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_map_busy_buffer = {
   .why = "To write to a buffer that earlier draws use, the guest submits them and waits until "
          "the host has drawn them. With an invalidate bit or glBufferSubData the guest does "
          "not wait, but the host does, as it copies the data in.",
   .fix = "Write each batch to a range that this frame has not used yet, and map it with "
          "GL_MAP_UNSYNCHRONIZED_BIT and GL_MAP_INVALIDATE_RANGE_BIT.",
   .before = "p = glMapBufferRange(GL_ARRAY_BUFFER, 0, size, GL_MAP_WRITE_BIT);\n",
   .after = "offset = next_in_ring(size); /* a few frames long */\n"
            "p = glMapBufferRange(GL_ARRAY_BUFFER, offset, size,\n"
            "                     GL_MAP_WRITE_BIT | GL_MAP_UNSYNCHRONIZED_BIT |\n"
            "                     GL_MAP_INVALIDATE_RANGE_BIT);\n",
};

void
vprof_check_map_busy_buffer(struct vprof_check *check)
{
   vprof_found_slow_path(check, &(struct vprof_slow_path_rule){VPROF_SLOW_MAP_BUSY_BUFFER, "write",
                                                               .saves = VPROF_SAVES_ALL});
}
