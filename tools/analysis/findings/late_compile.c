/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_late_compile = {
   .why = "A program is compiled by the guest's Mesa, translated by the host, and compiled "
          "again by the host's driver, often not until its first draw. Meanwhile the host "
          "serves no other context. glProgramBinary and the guest's shader cache spare only the"
          " first step.",
   .fix = "Link each program once, while loading, and draw with it there in the state that it "
          "will be used in.",
   .before = "if (!enemy->program)\n"
             "   enemy->program = link(enemy->source);\n"
             "draw(enemy);\n",
   .after = "for (i = 0; i < kind_count; i++) { /* behind the loading screen */\n"
            "   kinds[i].program = link(kinds[i].source);\n"
            "   draw(&kinds[i]);\n"
            "}\n",
};

void
vprof_check_late_compile(struct vprof_check *check)
{
   vprof_found_slow_path(
      check, &(struct vprof_slow_path_rule){VPROF_SLOW_LATE_COMPILE, "program",
                                            .saves = VPROF_SAVES_GUEST | VPROF_SAVES_HOST,
                                            .may_be_rare = true});
}
