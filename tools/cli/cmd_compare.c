/* SPDX-License-Identifier: MIT */

#include "render/compare_output.h"
#include "render/export/page.h"
#include "workload_options.h"

#define DEFAULT_DURATION_NS (2 * VPROF_S)

static struct vprof_option_value settings[VPROF_VARIANTS], rounds, duration, whole, seconds, page,
   format;
static struct vprof_workload workload;
static struct vprof_variant variants[VPROF_VARIANTS];

static const struct vprof_command_option options[] = {
   VPROF_OWN_OPTION(&settings[VPROF_WITH], "with", TEXT, "SETTINGS",
                    "Compare VirGL with these settings against the base"),
   VPROF_OWN_OPTION(&settings[VPROF_BASE], "base", TEXT, "SETTINGS",
                    "The base's (default: --local, or none if --with is given)"),
   VPROF_OWN_OPTION(&rounds, "rounds", NUMBER, "N", "Run N rounds, and not until it is clear",
                    .least = VPROF_MIN_ROUNDS, .most = VPROF_MAX_RUNS),
   VPROF_OWN_OPTION(&duration, "duration", NUMBER, "SECONDS",
                    "Time each run for this long (default: 2, or a whole trace)",
                    .parse = vprof_parse_seconds, .least = 100 * VPROF_MS, .most = 3600 * VPROF_S,
                    .expected = "a number from 0.1 to 3600"),
   VPROF_OWN_OPTION(&whole, "whole", FLAG, NULL, "Let each run of a program end by itself"),
   VPROF_SECONDS_OPTION(&seconds),
   VPROF_PAGE_OPTION(&page),
   VPROF_FORMAT_OPTION(&format),
   {0},
};

static char **
joined(char **first, char **second)
{
   g_autoptr(GStrvBuilder) words = g_strv_builder_new();

   if (first)
      g_strv_builder_addv(words, (const char **)first);
   if (second)
      g_strv_builder_addv(words, (const char **)second);
   return g_strv_builder_end(words);
}

static bool
take_settings(struct vprof_variant *variant, GError **error)
{
   struct vprof_launch_plan *plan = &variant->workload.plan;
   struct vprof_option_value local, transport, host_env;
   const struct vprof_command_option rows[] = {
      VPROF_OWN_OPTION(&local, "local", FLAG, NULL, ""),
      VPROF_OWN_OPTION(&transport, "transport", WORD, NULL, "", .words = vprof_transport_words),
      VPROF_OWN_OPTION(&host_env, "host-env", TEXTS, NULL, ""),
      {0},
   };
   g_autofree char *line = g_strconcat("settings ", variant->settings, NULL);
   g_auto(GStrv) words = NULL;

   if (!g_shell_parse_argv(line, NULL, &words, error))
      return false;

   struct vprof_invocation given = {.argv = words};
   if (!vprof_command_read(&(struct vprof_command){.options = {rows}, .program = ""}, &given,
                           error) ||
       !vprof_settings_check("--host-env", host_env.texts, error) ||
       !vprof_settings_check("a variable", given.operands, error))
      return false;
   if (given.program && variant->workload.is_trace)
      return vprof_fail(error, "a trace takes no arguments");
   if (transport.text && transport.number == VPROF_TRANSPORT_QEMU)
      return vprof_fail(error, "--transport takes auto, vtest, device or none here, not 'qemu'");

   variant->workload.command = joined(variant->workload.command, given.program);
   variant->variables = given.operands;
   plan->transport = transport.text ? transport.number : plan->transport;
   plan->local = local.text;
   plan->host_env = joined(plan->host_env, host_env.texts);
   if (host_env.texts && (workload.plan.transport == VPROF_TRANSPORT_QEMU ||
                          vprof_transport_resolve(plan->transport) != VPROF_TRANSPORT_VTEST))
      return vprof_fail(error, "--host-env needs a host that starts with each run, which only "
                               "vtest has");
   return true;
}

static bool
check(const struct vprof_invocation *invocation, GError **error)
{
   const struct vprof_option_value *frames = &vprof_given[VPROF_OPTION_FRAMES];
   bool has_settings = settings[VPROF_BASE].text || settings[VPROF_WITH].text;

   vprof_given[VPROF_OPTION_RECORD].text = "frames";
   vprof_given[VPROF_OPTION_GPU_TIMING].text = "pass";
   vprof_given[VPROF_OPTION_SAMPLE].text = "off";
   if (!vprof_workload_take(&workload, invocation, NULL, false, error))
      return false;
   if (duration.text && (whole.text || frames->frames.last != VPROF_ALL_FRAMES.last))
      return vprof_fail(error, "--duration and --%s both say when a run ends",
                        whole.text ? "whole" : "frames");
   if (!frames->frames.last)
      return vprof_fail(error, "frame 0 holds the start-up, and is never timed");
   if (workload.plan.transport == VPROF_TRANSPORT_NONE)
      return vprof_fail(error, "--transport none leaves no VirGL to compare; to have it on one "
                               "side, give --base='--transport none'");

   for (unsigned i = 0; i < VPROF_VARIANTS; i++) {
      const char *text = settings[i].text && *settings[i].text ? settings[i].text : NULL;
      bool local = i == VPROF_BASE && !has_settings;

      variants[i] = (struct vprof_variant){text    ? text
                                           : local ? "local"
                                                   : "virgl",
                                           text, .workload = workload};
      variants[i].workload.plan.local = local;
      if (text && !take_settings(&variants[i], error)) {
         g_prefix_error(error, "in --%s: ", i == VPROF_BASE ? "base" : "with");
         return false;
      }
   }
   return true;
}

static void
write_page(FILE *out, const void *schedule)
{
   vprof_compare_write(out, schedule, VPROF_FORMAT_JSON);
}

static bool
run(struct vprof_invocation *invocation, GError **error)
{
   struct vprof_frame_range frames = vprof_given[VPROF_OPTION_FRAMES].frames;
   bool ends = whole.text || workload.is_trace || frames.last != VPROF_ALL_FRAMES.last;
   g_auto(vprof_schedule) schedule = {
      .variants = {variants[VPROF_BASE], variants[VPROF_WITH]},
      .frames = {vprof_given[VPROF_OPTION_FRAMES].text ? MAX(frames.first, 1) : 0, frames.last},
      .frame_on = vprof_given[VPROF_OPTION_FRAME_ON].number,
      .duration_ns = duration.text || ends ? duration.number : DEFAULT_DURATION_NS,
      .allowed_ns = seconds.number,
      .wanted_rounds = (unsigned)rounds.number,
   };

   if (!vprof_page_check(page.text, workload.command, error))
      return false;
   if (workload.plan.transport == VPROF_TRANSPORT_QEMU) {
      invocation->status =
         vprof_workload_repeat_in_vm(&workload, invocation->argv, page.text, error);
      return !*error;
   }
   if (!vprof_schedule_run(&schedule, error))
      return false;

   vprof_compare_write(stdout, &schedule, format.number);
   return !page.text || vprof_page_save(page.text, "compare", write_page, &schedule, error);
}

const struct vprof_command vprof_command_compare = {
   .name = "compare",
   .job = "Say whether VirGL is faster than the local driver, or one setting than another",
   .operands = "(-- COMMAND [ARGUMENT...] | TRACE)",
   .summary =
      "Runs a GL program or an apitrace file in shuffled rounds on VirGL and on the local\n"
      "driver, or with two sets of settings, and says where the difference goes. SETTINGS are\n"
      "words: NAME=VALUE, --host-env NAME=VALUE, --transport KIND, --local, and after -- more\n"
      "arguments for the program.",
   .examples = "Examples:\n"
               "  virglprof compare -- glmark2 --benchmark terrain\n"
               "  virglprof compare --with mesa_glthread=true game.trace\n"
               "  virglprof compare --with='--host-env VTEST_USE_GLES=1' -- ./game\n",
   .options = {options, vprof_workload_options},
   .program = "a program",
   .check = check,
   .run = run,
};
