/* SPDX-License-Identifier: MIT */

#include "experiment_command.h"
#include "render/export/page.h"

static const char *const timings[] = {"serial", "draw", NULL};
static struct vprof_option_value top, timing;

static const struct vprof_command_option options[] = {
   VPROF_OWN_OPTION(&top, "top", NUMBER, "N",
                    "List only the N most expensive; 0 for all (a table has 20)",
                    .fallback = VPROF_NONE),
   VPROF_OWN_OPTION(&timing, "gpu-timing", WORD, "MODE",
                    "%s, for a GPU that runs draws one at a time", .words = timings,
                    .synonym = "auto"),
   {0},
};

static bool
check(const struct vprof_invocation *invocation, GError **error)
{
   vprof_given[VPROF_OPTION_RECORD].text = "calls";
   vprof_given[VPROF_OPTION_GPU_TIMING].text = timings[timing.number];
   return vprof_experiment_command_check(invocation, true, error);
}

static void
write_result(FILE *out, const struct vprof_runner *runner, enum vprof_format format)
{
   vprof_shader_costs_write(out, runner, format, top.number);
}

static void
write_page(FILE *out, const void *runner)
{
   vprof_shader_costs_write(out, runner, VPROF_FORMAT_JSON, VPROF_PAGE_ROWS);
}

static bool
run(struct vprof_invocation *invocation, GError **error)
{
   g_auto(vprof_shader_costs) costs = {0};
   struct vprof_experiment_command command = {
      .runner = {.arms = vprof_shader_arms,
                 .order = vprof_shader_order,
                 .contents = "shaders",
                 .arm_count = VPROF_SHADER_ARM_COUNT,
                 .analyse = vprof_shader_costs_analyse,
                 .data = &costs},
      .check_result = vprof_shader_costs_check,
      .write = write_result,
      .write_page = write_page,
   };

   return vprof_experiment_command_run(&command, invocation, error);
}

const struct vprof_command vprof_command_shaders = {
   .name = "shaders",
   .job = "Rank a program's shaders by GPU time, stage by stage",
   .operands = VPROF_EXPERIMENT_OPERANDS,
   .summary =
      "Ranks the shaders of a GL program or an apitrace file by GPU time, split by stage:\n"
      "42.vs, 42.fs and 42.raster for GL program 42, and 42.cs for compute. The program's\n"
      "image is wrong meanwhile, and a program that was started for this is ended afterwards.",
   .examples = "Examples:\n"
               "  virglprof shaders -- glmark2 --benchmark terrain\n"
               "  virglprof shaders --seconds 60 --format csv game.trace\n",
   .options = {vprof_experiment_options, options, vprof_workload_options},
   .program = "a program",
   .check = check,
   .run = run,
};
