/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_map_reads_back = {
   .why = "Once the host has written a buffer, the guest's copy is stale for good. One "
          "glBufferSubData while it was in use, a copy, transform feedback or a storage binding"
          " is enough. Each later map then fetches the range and waits for it, even one that is"
          " only for writing and unsynchronized.",
   .fix = "Add GL_MAP_INVALIDATE_RANGE_BIT, and write the whole range.",
   .before = "glMapBufferRange(GL_ARRAY_BUFFER, offset, size,\n"
             "                 GL_MAP_WRITE_BIT | GL_MAP_UNSYNCHRONIZED_BIT);\n",
   .after = "glMapBufferRange(GL_ARRAY_BUFFER, offset, size,\n"
            "                 GL_MAP_WRITE_BIT | GL_MAP_UNSYNCHRONIZED_BIT |\n"
            "                 GL_MAP_INVALIDATE_RANGE_BIT);\n",
};

void
vprof_check_map_reads_back(struct vprof_check *check)
{
   vprof_found_slow_path(check, &(struct vprof_slow_path_rule){VPROF_SLOW_MAP_READS_BACK, "map",
                                                               .saves = VPROF_SAVES_ALL});
}
