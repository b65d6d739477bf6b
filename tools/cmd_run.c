/* SPDX-License-Identifier: MIT */

#include <sys/stat.h>

#include "capture/pack.h"
#include "launch/children.h"
#include "launch/install.h"
#include "output/summary_output.h"
#include "output/text.h"
#include "output_file.h"
#include "target.h"

#define NO_OUTPUT "/dev/null"

static struct vprof_target_options shared;
static struct {
   char *output, *keep_parts, *context;
   gboolean bare;
} given;

static const GOptionEntry entries[] = {
   VPROF_TEXT_OPTION("output", 'o', &given.output, "FILE",
                     "Write the capture here (default: " VPROF_DEFAULT_OUTPUT ")"),
   VPROF_TEXT_OPTION("record", 0, &shared.record, "LEVEL",
                     "calls (default), all for state calls too, frames, or off until 'ctl start'"),
   VPROF_TEXT_OPTION("gpu-timing", 0, &shared.gpu_timing, "MODE",
                     "auto (default), pass, draw, serial or off"),
   VPROF_FLAG_OPTION("counters", &shared.counters,
                     "Also count vertices, primitives and pixels on the host"),
   VPROF_TEXT_OPTION(
      "stub", 0, &shared.stub, "LIST",
      "Switch off draws, host-draws, geometry, viewport, textures, fragment, lights"),
   VPROF_TEXT_OPTION("only-program", 0, &shared.only_program, "N",
                     "Stub only the draws of this GL program"),
   VPROF_TEXT_OPTION("contents", 0, &shared.contents, "LIST",
                     "Also capture swap-image, draw-image, textures, uniforms, vertices, shaders"),
   VPROF_TEXT_OPTION("keep-slower-than", 0, &shared.keep_slower_than, "MS",
                     "Keep calls only for slower frames, and 3 on each side"),
   VPROF_FLAG_OPTION("hud", &shared.hud, "Show live graphs over the program's window"),
   VPROF_TEXT_OPTION("keep-parts", 0, &given.keep_parts, "DIR",
                     "Record each side to its own file, and keep them here"),
   VPROF_FLAG_OPTION("bare", &given.bare, "The same stack with the profiler off, as a baseline"),
   VPROF_TEXT_OPTION("context", 0, &given.context, "[PID:]N",
                     "Summarise this context, not the one with most frames"),
   VPROF_TARGET_OPTIONS(shared),
   {0},
};

static const struct vprof_usage usage = {
   VPROF_TARGET_OPERANDS,
   "Profiles a GL program or an apitrace file on both sides of VirGL, writes a capture,\n"
   "and prints its summary on standard error.",
   "Examples:\n"
   "  virglprof run -- glmark2 --benchmark terrain\n"
   "  virglprof run --gpu-timing serial -o game.vprof game.trace\n",
};

static bool
check_options(struct vprof_session_plan *plan, GError **error)
{
   plan->bare = given.bare;
   plan->parts = given.keep_parts;

   if (given.bare && given.keep_parts)
      return vprof_fail(error,
                        "--bare records nothing, so there are no parts for --keep-parts to keep");
   if (given.bare && (shared.stub || shared.hud || shared.contents || shared.keep_slower_than))
      return vprof_fail(error, "--bare leaves out the wrapper, which --%s needs",
                        shared.stub       ? "stub"
                        : shared.hud      ? "hud"
                        : shared.contents ? "contents"
                                          : "keep-slower-than");
   if (given.keep_parts && shared.keep_slower_than)
      return vprof_fail(error, "--keep-slower-than needs the host's records in the guest, and "
                               "--keep-parts leaves them on the host");
   return !shared.only_program || shared.stub || vprof_env("VIRGLPROF_STUB") ||
          vprof_fail(error, "--only-program chooses the draws to stub, so it needs --stub");
}

/* The capture would replace the very trace or program that it is made from. */
static bool
check_output(const char *output, char **command, GError **error)
{
   return given.bare || !strcmp(output, NO_OUTPUT) ||
          (vprof_output_check_inputs(output, command, error) &&
           vprof_pack_check_path(output, error));
}

static void
explain_no_capture(const char *program, int status)
{
   g_autofree char *missing = vprof_install_missing_libraries();

   if (missing) {
      vprof_say("no capture: virglprof's Mesa needs libraries that this system lacks: %s", missing);
   } else if (status) {
      vprof_say("no capture: '%s' ended with status %d before it made a GL context", program,
                status);
   } else {
      vprof_say("no capture: '%s' never used GL, or not through virglprof's Mesa", program);
      vprof_say("'virglprof doctor' lists what bypasses it: another vendor's GL, zink, Vulkan, "
                "Flatpak, Steam");
   }
}

static bool
save(struct vprof_session *session, const struct vprof_profile *profile, const char *output)
{
   g_autoptr(GError) error = NULL;
   struct stat status;

   if (!strcmp(output, NO_OUTPUT))
      return true;
   if (!vprof_pack(profile->capture, VPROF_PACK_ALL, output, &error)) {
      session->keep_folder = true;
      vprof_say("%s", error->message);
      vprof_say("the recording is kept in %s, and 'virglprof report' reads the files there",
                session->parts);
      return false;
   }

   g_autofree char *quoted = output[strspn(output, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "./_-")]
                                ? g_shell_quote(output)
                                : g_strdup(output);
   if (!stat(output, &status) && !shared.format)
      vprof_say("wrote %s (%s); for tables: virglprof report %s --by KEY", output,
                vprof_text_bytes((uint64_t)status.st_size).text, quoted);
   return true;
}

/* Returns false if the failure is ours. */
static bool
conclude(struct vprof_session *session, const char *program, int status, const char *output,
         enum vprof_format format)
{
   g_auto(GStrv) paths = vprof_session_captures(session);
   g_autoptr(GError) error = NULL;

   if (!paths[0]) {
      explain_no_capture(program, status);
      return true;
   }

   g_autoptr(vprof_profile) profile = vprof_profile_open(paths, &error);
   const struct vprof_context *context =
      profile ? vprof_profile_choose(profile, given.context, &error) : NULL;
   if (context) {
      struct vprof_summary summary;
      vprof_summary_init(&summary, profile, context, VPROF_ALL_FRAMES);
      fputs(format == VPROF_FORMAT_TABLE ? "\n" : "", stderr);
      vprof_summary_write(stderr, &summary, format);
      fputs(format == VPROF_FORMAT_TABLE ? "\n" : "", stderr);
      vprof_summary_finish(&summary);
   } else {
      vprof_say("%s", error->message);
   }

   session->keep_folder |= !profile;
   return profile && profile->contexts->len && save(session, profile, output) && context;
}

static int
run(struct vprof_session *session, char **command, const char *output, enum vprof_format format)
{
   g_autoptr(GError) error = NULL;
   int status = vprof_session_run(session, command, session->env, &error);

   /* A VM that fails may have recorded much by then. */
   if (error)
      vprof_say("%s", error->message);
   vprof_session_stop(session);
   g_auto(GStrv) captures = vprof_session_captures(session);
   if (error && !captures[0])
      return status;

   vprof_session_explain(session, status != 0);
   return given.bare || conclude(session, command[0], status, output, format)
             ? status
             : VPROF_EXIT_RUN_FAILED;
}

int
vprof_run_main(char **argv)
{
   g_autoptr(GError) error = NULL;
   g_auto(vprof_target) target = {0};
   struct vprof_session session;

   if (!vprof_target_parse(&target, argv, &usage, entries, &shared, true, &error) ||
       !check_options(&target.plan, &error))
      return vprof_cli_misused("run", error, VPROF_EXIT_RUN_FAILED);

   const char *output = given.output ? given.output : VPROF_DEFAULT_OUTPUT;
   if (!check_output(output, target.command, &error))
      return vprof_cli_failed(error, VPROF_EXIT_RUN_FAILED);

   int status = vprof_target_start(&target, &session, &error)
                   ? run(&session, target.command, output, target.format)
                   : vprof_cli_failed(error, VPROF_EXIT_RUN_FAILED);
   vprof_session_finish(&session);
   return status;
}
