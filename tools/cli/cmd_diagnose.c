/* SPDX-License-Identifier: MIT */

#include "experiment_command.h"

static const struct vprof_command_option options[] = {
   VPROF_SHARED_OPTION(ONLY_PROGRAM, NULL),
   {0},
};

static bool
check(const struct vprof_invocation *invocation, GError **error)
{
   vprof_given[VPROF_OPTION_RECORD].text = "frames";
   vprof_given[VPROF_OPTION_GPU_TIMING].text = "pass";
   return vprof_experiment_command_check(invocation, false, error);
}

static void
write_page(FILE *out, const void *runner)
{
   vprof_diagnosis_write(out, runner, VPROF_FORMAT_JSON);
}

static bool
run(struct vprof_invocation *invocation, GError **error)
{
   struct vprof_diagnosis diagnosis;
   struct vprof_experiment_command command = {
      .runner = {.arms = vprof_diagnosis_arms,
                 .order = vprof_diagnosis_order,
                 .arm_count = VPROF_ARM_COUNT,
                 .counting_arm = VPROF_ARM_COUNTING,
                 .analyse = vprof_diagnosis_analyse,
                 .data = &diagnosis},
      .write = vprof_diagnosis_write,
      .write_page = write_page,
   };

   return vprof_experiment_command_run(&command, invocation, error);
}

const struct vprof_command vprof_command_diagnose = {
   .name = "diagnose",
   .job = "Switch pipeline stages off in turn, and name the bottleneck",
   .operands = VPROF_EXPERIMENT_OPERANDS,
   .summary = "Switches pipeline stages off in turn while a GL program or an apitrace file runs,\n"
              "and names the bottleneck. The program's image is wrong meanwhile, and a program\n"
              "that was started for this is ended when the answer is clear.",
   .examples = "Examples:\n"
               "  virglprof diagnose -- glmark2 --benchmark terrain\n"
               "  virglprof diagnose --seconds 60 --frames 500- game.trace\n",
   .options = {vprof_experiment_options, options, vprof_workload_options},
   .program = "a program",
   .check = check,
   .run = run,
};
