/* SPDX-License-Identifier: MIT */

#include "rule.h"

/* In a frame, to show what a draw costs with no switch. */
#define ENOUGH_DRAWS 8

const struct vprof_rule_page vprof_page_program_switches = {
   .why = "At each change of program the host works out the shaders' keys again, and binds all "
          "textures and uniforms afresh. Only a return to a program that the pass has already "
          "used counts, for a small draw that is not blended.",
   .fix = "Sort the draws of a pass by program.",
   .before = "for (i = 0; i < count; i++) {\n"
             "   glUseProgram(objects[i].program);\n"
             "   draw(&objects[i]);\n"
             "}\n",
   .after = "qsort(objects, count, sizeof(*objects), by_program);\n"
            "/* and then the same loop */\n",
};

void
vprof_check_program_switches(struct vprof_check *check)
{
   const struct vprof_slow_cost *plain = &check->summary->slow_paths.of[VPROF_SLOW_SMALL_DRAWS].all;

   vprof_found_slow_path(
      check,
      &(struct vprof_slow_path_rule){
         VPROF_SLOW_PROGRAM_SWITCHES, "switch", .saves = VPROF_SAVES_GUEST | VPROF_SAVES_HOST,
         .least_count = 8, .gl_calls = "^gl(.*Draw(Arrays|Elements|Range)|UseProgram)",
         .less = plain->count >= check->summary->frames_timed * ENOUGH_DRAWS ? plain : NULL});
}
