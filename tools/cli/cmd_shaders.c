/* SPDX-License-Identifier: MIT */

#include "render/experiment_output.h"
#include "render/export/page.h"

static struct vprof_workload_options given = {.record = "calls"};
static struct vprof_runner_options limits;
static char *top;

static const GOptionEntry entries[] = {
   VPROF_RUNNER_OPTIONS(limits, given),
   VPROF_TEXT_OPTION("top", 0, &top, "N",
                     "List only the N most expensive; 0 for all (a table has 20)"),
   VPROF_TEXT_OPTION("gpu-timing", 0, &given.gpu_timing, "MODE",
                     "serial (default), or draw for a GPU that runs draws one at a time"),
   VPROF_WORKLOAD_OPTIONS(given),
   {0},
};

static const struct vprof_usage usage = {
   VPROF_RUNNER_OPERANDS,
   "Ranks the shaders of a GL program or an apitrace file by GPU time, split by stage:\n"
   "42.vs, 42.fs and 42.raster for GL program 42, and 42.cs for compute. The program's\n"
   "image is wrong meanwhile, and a program that was started for this is ended afterwards.",
   "Examples:\n"
   "  virglprof shaders -- glmark2 --benchmark terrain\n"
   "  virglprof shaders --seconds 60 --format csv game.trace\n",
};

static bool
choose_timing(const struct vprof_workload *target, GError **error)
{
   if (!given.gpu_timing || !strcmp(given.gpu_timing, "auto"))
      given.gpu_timing = "serial";
   if (target->plan.transport == VPROF_TRANSPORT_NONE)
      return vprof_fail(error, "a draw is timed by the host, and --transport none has no host");
   return vprof_cli_word("gpu-timing", given.gpu_timing, (const char *[]){"serial", "draw", NULL},
                         &(int){0}, error);
}

static bool
check_result(const struct vprof_shader_costs *costs, const struct vprof_runner *trial,
             GError **error)
{
   const struct vprof_recorded_context *context = vprof_runner_context(trial);
   bool drew = context && costs->rows->len;

   if (drew && !context->host.present)
      return vprof_fail(error, "the host sent no times. It needs virglprof's virglrenderer, with "
                               "VIRGLPROF_HOST=1; 'virglprof diagnose' works without");
   if (drew && !vprof_context_times_draws(context))
      return vprof_fail(error, "the host did not time each draw: %s",
                        vprof_side_info(&context->host, "gpu_timing_note"));
   if (drew && context->timing == VPROF_TIMING_DRAW &&
       (!costs->timed || vprof_side_number(&context->host, "immediate") == 0))
      return vprof_fail(error, "the host's timestamps do not time single draws; use "
                               "--gpu-timing serial");
   if (costs->rounds >= VPROF_MIN_ROUNDS)
      return true;
   if (costs->frames && !costs->rows->len)
      return vprof_fail(error, "nothing was drawn after the first frame");

   g_autofree char *reason = vprof_runner_shortfall(trial);
   return vprof_fail(error, "nothing could be measured. %s", reason);
}

static void
write_json(FILE *out, const void *data)
{
   const struct vprof_runner *trial = data;

   vprof_shader_costs_write(out, trial->data, trial, VPROF_FORMAT_JSON, VPROF_PAGE_ROWS);
}

int
vprof_shaders_main(char **argv)
{
   g_autoptr(GError) error = NULL;
   g_auto(vprof_workload) target = {0};
   g_auto(vprof_shader_costs) costs = {0};
   g_auto(vprof_runner) trial = {
      .target = &target,
      .arms = vprof_shader_arms,
      .arm_count = VPROF_SHADER_ARM_COUNT,
      .look = vprof_shader_costs_look,
      .data = &costs,
   };
   uint64_t rows = VPROF_NONE;

   if (!vprof_workload_parse(&target, argv, &usage, entries, &given, true, &error) ||
       !vprof_runner_parse(&trial, &limits, &error) ||
       !vprof_cli_count("top", top, &rows, &error) || !choose_timing(&target, &error))
      return vprof_cli_misused("shaders", error, VPROF_EXIT_USAGE);
   if (!vprof_page_check(given.html, target.command, &error))
      return vprof_cli_failed(error, VPROF_EXIT_FAILURE);
   if (target.plan.transport == VPROF_TRANSPORT_QEMU)
      return vprof_workload_repeat_in_vm(&target, argv);
   if (!vprof_runner_run(&trial, &error) || !check_result(&costs, &trial, &error))
      return vprof_cli_failed(error, VPROF_EXIT_FAILURE);

   vprof_shader_costs_write(stdout, &costs, &trial, target.format, rows);
   if (given.html && !vprof_page_save(given.html, "shaders", write_json, &trial, &error))
      return vprof_cli_failed(error, VPROF_EXIT_FAILURE);
   return VPROF_EXIT_SUCCESS;
}
