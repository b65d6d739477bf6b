/* SPDX-License-Identifier: MIT */

#include <sys/stat.h>
#include <sys/statvfs.h>

#include "render/summary_output.h"
#include "run/launch/install.h"
#include "run/launch/leftovers.h"
#include "run/launch/loader_log.h"
#include "run/launch/repeats.h"
#include "sources/capture/pack.h"
#include "util/output_file.h"
#include "util/text.h"

#define NO_OUTPUT "/dev/null"
/* A write that failed may have left this much free. */
#define FULL_BYTES (256 * UINT64_C(1024))

static struct vprof_workload_options shared;
static struct {
   char *output, *keep_parts, *context, *repeat;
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
   VPROF_TEXT_OPTION("repeat", 0, &given.repeat, "N",
                     "Run it N times into one capture, so that 'diff' knows the noise"),
   VPROF_FLAG_OPTION("bare", &given.bare, "The same stack with the profiler off, as a baseline"),
   VPROF_TEXT_OPTION("context", 0, &given.context, "[PID:]N",
                     "Summarise this context, not the one with most frames"),
   VPROF_WORKLOAD_OPTIONS(shared),
   {0},
};

static const struct vprof_usage usage = {
   VPROF_WORKLOAD_OPERANDS,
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

static bool
check_repeat(uint64_t *count, GError **error)
{
   return !given.repeat ||
          (vprof_parse_count(given.repeat, count) && *count && *count <= VPROF_MAX_RUNS) ||
          vprof_fail(error, "--repeat takes a number of runs from 1 to %d, not '%s'",
                     VPROF_MAX_RUNS, given.repeat);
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
explain_no_capture(const struct vprof_session *session, const char *program, int status)
{
   g_autofree char *missing = vprof_install_missing_libraries();
   g_autofree char *cause = missing ? NULL : vprof_loader_log_explain(session->env);

   if (missing) {
      vprof_say("no capture: virglprof's Mesa needs libraries that this system lacks: %s", missing);
   } else if (cause) {
      vprof_say("no capture: '%s' %s", program, cause);
   } else if (status) {
      vprof_say("no capture: '%s' ended with status %d before it made a GL context", program,
                status);
   } else {
      vprof_say("no capture: '%s' never used GL, or not through virglprof's Mesa", program);
      vprof_say("that is bypassed by a script that clears the environment, by sudo, and by what "
                "'virglprof doctor' lists: another vendor's GL, zink, Vulkan, Flatpak, Steam");
   }
}

/* Returns true if it is so. */
static bool
explain_no_room(const struct vprof_session *session)
{
   struct statvfs disk;
   bool full = !statvfs(session->parts, &disk) && disk.f_bavail * disk.f_frsize < FULL_BYTES;

   if (full)
      vprof_say("no frame was recorded, because %s is full; make room, or %s", session->parts,
                given.keep_parts ? "give --keep-parts another folder" : "set TMPDIR");
   return full;
}

static bool
save(struct vprof_repeats *runs, const struct vprof_profile *profile, const char *output)
{
   g_autoptr(GError) error = NULL;
   struct stat status;

   if (!strcmp(output, NO_OUTPUT))
      return true;
   if (!vprof_pack(profile->capture, VPROF_PACK_ALL, output, shared.format, &error)) {
      vprof_say("%s", error->message);
      vprof_repeats_keep(runs);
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

/* Calls without frames still have totals, or a crash, to show. They get a name of their own where
 * they would take the place of an earlier capture.
 */
static bool
save_frameless(struct vprof_repeats *runs, const struct vprof_profile *profile,
               const struct vprof_recorded_context *context, const char *output)
{
   bool exists = strcmp(output, NO_OUTPUT) != 0 && g_file_test(output, G_FILE_TEST_EXISTS);
   bool was_asked = context->level != VPROF_LEVEL_OFF;
   const char *range = vprof_side_info(&context->guest, "frames");

   if (context->calls && !exists)
      return save(runs, profile, output);
   if (strcmp(output, NO_OUTPUT) != 0)
      vprof_say("%s %s, because %s", output, exists ? "is left as it was" : "is not written",
                !was_asked                 ? "recording was off"
                : range && !context->calls ? "the program did not reach those frames"
                                           : "no frame was recorded");
   if (!context->calls)
      return !was_asked || !range;

   int stem = (int)(strlen(output) - (g_str_has_suffix(output, ".vprof") ? strlen(".vprof") : 0));
   g_autofree char *other = g_strdup_printf("%.*s-no-frames.vprof", stem, output);
   return save(runs, profile, other);
}

static void
summarise(const struct vprof_profile *profile, const struct vprof_recorded_context *context,
          enum vprof_format format)
{
   struct vprof_summary summary;

   vprof_summary_init(&summary, profile, context, VPROF_ALL_FRAMES);
   fputs(format == VPROF_FORMAT_TABLE ? "\n" : "", stderr);
   vprof_summary_write(stderr, &summary, format);
   fputs(format == VPROF_FORMAT_TABLE ? "\n" : "", stderr);
   vprof_summary_finish(&summary);
}

/* Returns false if the failure is ours. */
static bool
conclude(struct vprof_repeats *runs, const struct vprof_workload *target, const char *output)
{
   const struct vprof_session *last = vprof_repeats_last(runs);
   g_auto(GStrv) paths = vprof_repeats_captures(runs);
   g_autoptr(GError) error = NULL;

   if (!paths[0]) {
      if (last->parts && explain_no_room(last))
         return false;
      if (runs->started)
         explain_no_capture(last, target->command[0], runs->status);
      return true;
   }

   g_autoptr(vprof_profile) profile = vprof_profile_open(paths, &error);
   const struct vprof_recorded_context *fullest =
      profile ? vprof_profile_choose(profile, NULL, &error) : NULL;
   if (profile && !(fullest && fullest->frames->len) && explain_no_room(last))
      return false;

   const struct vprof_recorded_context *context =
      fullest ? vprof_profile_choose(profile, given.context, &error) : NULL;
   if (context)
      summarise(profile, context, target->format);
   else
      vprof_say("%s", error->message);
   if (!profile)
      vprof_repeats_keep(runs);

   return fullest &&
          (fullest->frames->len ? save(runs, profile, output)
                                : save_frameless(runs, profile, fullest, output) || runs->status) &&
          context;
}

int
vprof_run_main(char **argv)
{
   g_autoptr(GError) error = NULL;
   g_auto(vprof_workload) target = {0};
   g_auto(vprof_repeats) runs = {0};
   uint64_t count = 1;

   if (!vprof_workload_parse(&target, argv, &usage, entries, &shared, true, &error) ||
       !check_options(&target.plan, &error) || !check_repeat(&count, &error))
      return vprof_cli_misused("run", error, VPROF_EXIT_RUN_FAILED);

   const char *output = given.output ? given.output : VPROF_DEFAULT_OUTPUT;
   if (!check_output(output, target.command, &error))
      return vprof_cli_failed(error, VPROF_EXIT_RUN_FAILED);

   g_autoptr(GPtrArray) leftovers = shared.format ? NULL : vprof_leftovers();
   if (leftovers)
      vprof_say_each(leftovers);

   vprof_repeats_play(&runs, &target, count, shared.format);
   return given.bare || conclude(&runs, &target, output) ? runs.status : VPROF_EXIT_RUN_FAILED;
}
