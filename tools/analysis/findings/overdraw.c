/* SPDX-License-Identifier: MIT */

#include "rule.h"

#define MUCH_OVERDRAW 5

const struct vprof_rule_page vprof_page_overdraw = {
   .why = "Each pixel that passes the depth test is shaded and written, even if a later draw "
          "covers it. Counting pixels disturbs the GPU, so only `diagnose` and `run --counters`"
          " find this.",
   .fix = "Draw opaque things from front to back with the depth test on, and leave out layers "
          "that are covered.",
   .before = "for (i = count; i--;) /* far to near */\n"
             "   draw(&objects[i]);\n",
   .after = "glEnable(GL_DEPTH_TEST);\n"
            "for (i = 0; i < count; i++) /* near to far */\n"
            "   draw(&objects[i]);\n",
};

void
vprof_check_overdraw(struct vprof_check *check)
{
   const struct vprof_summary *summary = check->summary;
   const struct vprof_slow_paths *paths = &summary->slow_paths;
   uint64_t gpu_ns = summary->counted.total.shares_ns[VPROF_LIMIT_GPU];

   if (paths->target_pixels && paths->pixels / MUCH_OVERDRAW >= paths->target_pixels)
      vprof_found_cost(check, summary->limit == VPROF_LIMIT_CAPPED ? 0 : gpu_ns,
                       vprof_sentence("Each pixel of the targets is drawn %.1f times, on average.",
                                      (double)paths->pixels / (double)paths->target_pixels),
                       NULL);
}
