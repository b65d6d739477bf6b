/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_small_draws = {
   .why = "Each draw is checked and encoded in the guest, and decoded and issued by the host's "
          "one thread. For up to 256 vertices that costs more than the drawing. Only those that"
          " follow a draw with the same program and target are counted. glMultiDraw does not "
          "help, as VirGL sends each range by itself.",
   .fix = "Merge draws that share their state into one, or use instancing.",
   .before = "for (i = 0; i < count; i++) {\n"
             "   glUniform2fv(place, 1, places[i]);\n"
             "   glDrawArrays(GL_TRIANGLES, 0, 6);\n"
             "}\n",
   .after = "glVertexAttribDivisor(place, 1); /* places are in a buffer */\n"
            "glDrawArraysInstanced(GL_TRIANGLES, 0, 6, count);\n",
};

void
vprof_check_small_draws(struct vprof_check *check)
{
   vprof_found_slow_path(
      check, &(struct vprof_slow_path_rule){
                VPROF_SLOW_SMALL_DRAWS, "small draw", .saves = VPROF_SAVES_GUEST | VPROF_SAVES_HOST,
                .least_count = 100, .gl_calls = "^gl(.*Draw(Arrays|Elements|Range)|Uniform)"});
}
