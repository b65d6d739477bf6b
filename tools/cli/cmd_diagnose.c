/* SPDX-License-Identifier: MIT */

#include "render/experiment_output.h"
#include "render/export/page.h"

static struct vprof_workload_options given = {.record = "frames", .gpu_timing = "pass"};
static struct vprof_runner_options limits;

static const GOptionEntry entries[] = {
   VPROF_RUNNER_OPTIONS(limits, given),
   VPROF_TEXT_OPTION("only-program", 0, &given.only_program, "N",
                     "Stub only the draws of this GL program"),
   VPROF_WORKLOAD_OPTIONS(given),
   {0},
};

static const struct vprof_usage usage = {
   VPROF_RUNNER_OPERANDS,
   "Switches pipeline stages off in turn while a GL program or an apitrace file runs,\n"
   "and names the bottleneck. The program's image is wrong meanwhile, and a program\n"
   "that was started for this is ended when the answer is clear.",
   "Examples:\n"
   "  virglprof diagnose -- glmark2 --benchmark terrain\n"
   "  virglprof diagnose --seconds 60 --frames 500- game.trace\n",
};

static void
write_json(FILE *out, const void *data)
{
   const struct vprof_runner *trial = data;

   vprof_diagnosis_write(out, trial->data, trial, VPROF_FORMAT_JSON);
}

int
vprof_diagnose_main(char **argv)
{
   g_autoptr(GError) error = NULL;
   g_auto(vprof_workload) target = {0};
   struct vprof_diagnosis diagnosis;
   g_auto(vprof_runner) trial = {
      .target = &target,
      .arms = vprof_diagnosis_arms,
      .arm_count = VPROF_ARM_COUNT,
      .look = vprof_diagnosis_look,
      .data = &diagnosis,
   };

   if (!vprof_workload_parse(&target, argv, &usage, entries, &given, false, &error) ||
       !vprof_runner_parse(&trial, &limits, &error))
      return vprof_cli_misused("diagnose", error, VPROF_EXIT_USAGE);
   if (!vprof_page_check(given.html, target.command, &error))
      return vprof_cli_failed(error, VPROF_EXIT_FAILURE);
   if (target.plan.transport == VPROF_TRANSPORT_QEMU)
      return vprof_workload_repeat_in_vm(&target, argv);
   if (!vprof_runner_run(&trial, &error))
      return vprof_cli_failed(error, VPROF_EXIT_FAILURE);

   vprof_diagnosis_write(stdout, &diagnosis, &trial, target.format);
   if (given.html && !vprof_page_save(given.html, "diagnose", write_json, &trial, &error))
      return vprof_cli_failed(error, VPROF_EXIT_FAILURE);
   return VPROF_EXIT_SUCCESS;
}
