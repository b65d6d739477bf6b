/* SPDX-License-Identifier: MIT */

#include "render/summary_output.h"
#include "run/launch/result.h"
#include "run/live/client.h"
#include "sources/capture/pack.h"
#include "util/output_file.h"
#include "workload_options.h"

static struct vprof_option_value output, hud, keep_parts, repeat, bare, context, format;
static struct vprof_workload workload;

static const struct vprof_command_option options[] = {
   VPROF_OUTPUT_OPTION(&output, "FILE",
                       "Write the capture here (default: " VPROF_DEFAULT_OUTPUT ")"),
   VPROF_SHARED_OPTION(RECORD, NULL),
   VPROF_SHARED_OPTION(GPU_TIMING, NULL),
   VPROF_SHARED_OPTION(COUNTERS, NULL),
   VPROF_SHARED_OPTION(SAMPLE, NULL),
   VPROF_SHARED_OPTION(STUB, NULL),
   VPROF_SHARED_OPTION(ONLY_PROGRAM, NULL),
   VPROF_SHARED_OPTION(CONTENTS, NULL),
   VPROF_SHARED_OPTION(KEEP_SLOWER_THAN, NULL),
   VPROF_OWN_OPTION(&hud, "hud", FLAG, NULL, "Show live graphs over the program's window"),
   VPROF_OWN_OPTION(&keep_parts, "keep-parts", TEXT, "DIR",
                    "Record each side to its own file, and keep them here"),
   VPROF_OWN_OPTION(&repeat, "repeat", NUMBER, "N",
                    "Run it N times into one capture, so that 'diff' knows the noise",
                    .fallback = 1, .least = 1, .most = VPROF_MAX_RUNS),
   VPROF_OWN_OPTION(&bare, "bare", FLAG, NULL,
                    "The same stack with the profiler off, as a baseline"),
   VPROF_OWN_OPTION(&context, "context", TEXT, "[PID:]N",
                    "Summarise this context, not the longest"),
   VPROF_FORMAT_OPTION(&format),
   {0},
};

static bool
check(const struct vprof_invocation *invocation, GError **error)
{
   bool stub = vprof_given[VPROF_OPTION_STUB].text,
        slow = vprof_given[VPROF_OPTION_KEEP_SLOWER_THAN].text;
   const char *wrapped = stub                                      ? "stub"
                         : hud.text                                ? "hud"
                         : vprof_given[VPROF_OPTION_CONTENTS].text ? "contents"
                         : slow                                    ? "keep-slower-than"
                                                                   : NULL;

   if (!vprof_workload_take(&workload, invocation, NULL, true, error))
      return false;
   workload.hud = hud.text;
   workload.plan.bare = bare.text;
   workload.plan.parts = keep_parts.text;
   workload.plan.samples_host = true;
   workload.plan.sample_rate = vprof_given[VPROF_OPTION_SAMPLE].text;
   if (slow && !workload.plan.sample_rate &&
       !vprof_env(vprof_options[VPROF_OPTION_SAMPLE].variable))
      workload.plan.sample_rate = G_STRINGIFY(VPROF_SPARING_HZ);
   /* The VM's Weston is on the system's Mesa. The host's own file cannot be thinned. */
   workload.plan.records_others = workload.plan.transport == VPROF_TRANSPORT_QEMU &&
                                  workload.plan.vm.display == VPROF_VM_WAYLAND && !bare.text &&
                                  !vprof_given[VPROF_OPTION_KEEP_SLOWER_THAN].text;

   if (bare.text && keep_parts.text)
      return vprof_fail(error,
                        "--bare records nothing, so there are no parts for --keep-parts to keep");
   if (bare.text && wrapped)
      return vprof_fail(error, "--bare leaves out the wrapper, which --%s needs", wrapped);
   if (keep_parts.text && slow)
      return vprof_fail(error, "--keep-slower-than needs the host's records in the guest, and "
                               "--keep-parts leaves them on the host");
   return !vprof_given[VPROF_OPTION_ONLY_PROGRAM].text || stub ||
          vprof_env(vprof_options[VPROF_OPTION_STUB].variable) ||
          vprof_fail(error, "--only-program chooses the draws to stub, so it needs --stub");
}

static void
summarise(const struct vprof_profile *profile, const struct vprof_recorded_context *chosen)
{
   struct vprof_summary summary;

   vprof_summary_init(&summary, profile, chosen, VPROF_ALL_FRAMES);
   if (!context.text)
      vprof_summary_add_other_phases(&summary);
   fputs(format.number == VPROF_FORMAT_TABLE ? "\n" : "", stderr);
   vprof_summary_write(stderr, &summary, format.number);
   fputs(format.number == VPROF_FORMAT_TABLE ? "\n" : "", stderr);
   vprof_summary_finish(&summary);
}

static bool
run(struct vprof_invocation *invocation, GError **error)
{
   const char *path = output.text ? output.text : VPROF_DEFAULT_OUTPUT;
   g_auto(vprof_repeats) runs = {&workload, .quiet = format.text};

   /* Fails now if the capture could not be written, or would replace what it is made from. */
   if (!bare.text && strcmp(path, VPROF_NO_OUTPUT) != 0 &&
       !(vprof_output_check_inputs(path, workload.command, error) &&
         vprof_pack_check_path(path, error)))
      return false;

   g_autoptr(GPtrArray) leftovers = runs.quiet ? NULL : vprof_leftovers();
   if (leftovers)
      vprof_say_each(leftovers);
   vprof_repeats_run(&runs, repeat.number);
   if (!bare.text && !vprof_result_save(&runs, path, context.text, summarise))
      return false;
   invocation->status = runs.status;
   return true;
}

const struct vprof_command vprof_command_run = {
   .name = "run",
   .job = "Profile a program or an apitrace file, and say what limits its frames",
   .operands = "(-- COMMAND [ARGUMENT...] | TRACE)",
   .summary =
      "Profiles a GL program or an apitrace file on both sides of VirGL, writes a capture,\n"
      "and prints its summary on standard error.",
   .examples = "Examples:\n"
               "  virglprof run -- glmark2 --benchmark terrain\n"
               "  virglprof run --gpu-timing serial -o game.vprof game.trace\n",
   .options = {options, vprof_workload_options},
   .program = "a program",
   .passes_status = true,
   .check = check,
   .run = run,
};
