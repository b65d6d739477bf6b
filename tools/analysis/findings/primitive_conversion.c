/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_primitive_conversion = {
   .why = "VirGL has no quads on any host, and no GL_FIXED or GL_DOUBLE attributes. Mesa writes"
          " new indices or vertices on each such draw, and sends them. If the old ones are in a"
          " buffer, it first has to map that.",
   .fix = "Draw triangles, with attributes that are floats or normalized integers.",
   .before = "glDrawArrays(GL_QUADS, 0, 4 * count);\n",
   .after = "glDrawElements(GL_TRIANGLES, 6 * count, GL_UNSIGNED_INT, NULL);\n",
};

void
vprof_check_primitive_conversion(struct vprof_check *check)
{
   vprof_found_slow_path(check,
                         &(struct vprof_slow_path_rule){VPROF_SLOW_PRIMITIVE_CONVERSION,
                                                        "conversion", .saves = VPROF_SAVES_ALL});
}
