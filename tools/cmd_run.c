/* SPDX-License-Identifier: MIT */

#include <sys/stat.h>

#include "capture/pack.h"
#include "cli.h"
#include "launch/children.h"
#include "launch/install.h"
#include "launch/session.h"
#include "launch/trace.h"
#include "output/summary_output.h"
#include "output/text.h"

#define DEFAULT_OUTPUT "virglprof.vprof"
#define NO_OUTPUT      "/dev/null"

static struct {
   char *output, *transport, *record, *gpu_timing, *frames, *frame_on, *keep_parts, *format,
      *context;
   char **host_env;
   gboolean counters, bare;
} given;

static const GOptionEntry entries[] = {
   VPROF_TEXT_OPTION("output", 'o', &given.output, "FILE",
                     "Write the capture here (default: " DEFAULT_OUTPUT ")"),
   VPROF_TEXT_OPTION("transport", 0, &given.transport, "KIND",
                     "auto (default), vtest, device, or none for a local driver without VirGL"),
   VPROF_TEXT_OPTION("record", 0, &given.record, "LEVEL",
                     "off, frames, calls (default), or all for state calls too"),
   VPROF_TEXT_OPTION("gpu-timing", 0, &given.gpu_timing, "MODE",
                     "auto (default), pass, draw, serial or off"),
   VPROF_TEXT_OPTION("frames", 0, &given.frames, "FIRST-LAST", "Record only these frames"),
   VPROF_TEXT_OPTION("frame-on", 0, &given.frame_on, "EVENT",
                     "What ends a frame: swap (default), flush, finish or marker"),
   VPROF_FLAG_OPTION("counters", &given.counters,
                     "Also count vertices, primitives and pixels on the host"),
   VPROF_TEXT_OPTION("keep-parts", 0, &given.keep_parts, "DIR",
                     "Record each side to its own file, and keep them here"),
   VPROF_FLAG_OPTION("bare", &given.bare, "The same stack with the profiler off, as a baseline"),
   {"host-env", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.host_env,
    "Set a variable for the vtest server alone; may be repeated", "NAME=VALUE"},
   VPROF_TEXT_OPTION("context", 0, &given.context, "[PID:]N",
                     "Summarise this context, not the one with most frames"),
   VPROF_TEXT_OPTION("format", 0, &given.format, "FORMAT",
                     "Of the summary: table (default), csv or json"),
   {0},
};

static const struct vprof_usage usage = {
   "(-- COMMAND [ARGUMENT...] | TRACE)",
   "Profiles a GL program or an apitrace file on both sides of VirGL, writes a capture,\n"
   "and prints its summary on standard error.",
   "Examples:\n"
   "  virglprof run -- glmark2 --benchmark terrain\n"
   "  virglprof run --gpu-timing serial -o game.vprof game.trace\n",
};

/* The options that reach the wrapper as variables. */
static const struct {
   const char *option;
   const char *variable;
   char **value;
   const char *const *words; /* NULL for a range of frames */
} passed_on[] = {
   {"record", "VIRGLPROF_RECORD", &given.record, vprof_level_words},
   {"gpu-timing", "VIRGLPROF_GPU_TIMING", &given.gpu_timing, vprof_timing_words},
   {"frame-on", "VIRGLPROF_FRAME_ON", &given.frame_on, vprof_frame_on_words},
   {"frames", "VIRGLPROF_FRAMES", &given.frames, NULL},
};

static bool
check_options(struct vprof_session_plan *plan, enum vprof_format *format, GError **error)
{
   int transport = VPROF_TRANSPORT_AUTO, format_index = VPROF_FORMAT_TABLE, ignored;
   struct vprof_frame_range range;

   for (unsigned i = 0; i < G_N_ELEMENTS(passed_on); i++) {
      if (passed_on[i].words ? !vprof_cli_word(passed_on[i].option, *passed_on[i].value,
                                               passed_on[i].words, &ignored, error)
                             : !vprof_cli_frames(*passed_on[i].value, &range, error))
         return false;
   }
   for (char **setting = given.host_env; setting && *setting; setting++) {
      if (**setting == '=' || !strchr(*setting, '='))
         return vprof_fail(error, "--host-env takes NAME=VALUE, not '%s'", *setting);
   }
   if (given.bare && given.keep_parts)
      return vprof_fail(error,
                        "--bare records nothing, so there are no parts for --keep-parts to keep");
   if (!vprof_cli_word("transport", given.transport, vprof_transport_words, &transport, error) ||
       !vprof_cli_word("format", given.format, vprof_format_words, &format_index, error))
      return false;

   *format = (enum vprof_format)format_index;
   *plan = (struct vprof_session_plan){(enum vprof_transport)transport, given.bare, true,
                                       given.keep_parts, given.host_env};
   return true;
}

/* Parses the options, and returns the command to run. */
static char **
parse_arguments(char **argv, GError **error)
{
   g_auto(GStrv) ours = g_strdupv(argv);
   g_auto(GStrv) command = NULL;

   for (unsigned i = 1; argv[i] && !command; i++) {
      if (!strcmp(argv[i], "--")) {
         command = g_strdupv(argv + i + 1);
         for (unsigned j = i; argv[j]; j++)
            g_clear_pointer(&ours[j], g_free);
      }
   }

   g_auto(GStrv) operands = vprof_cli_parse(ours, &usage, entries, error);
   if (!operands) {
      if (!command && g_error_matches(*error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
         g_prefix_error(error, "a program and its own options go after '--': ");
      return NULL;
   }

   if (command && operands[0])
      vprof_fail(error, "'%s' is not an option; give either a trace or, after --, a command",
                 operands[0]);
   else if (command && command[0])
      return g_steal_pointer(&command);
   else if (!operands[0])
      vprof_fail(error, "say what to profile: -- COMMAND, or an apitrace file");
   else if (operands[1])
      vprof_fail(error, "a program and its arguments go after '--': virglprof run -- %s %s ...",
                 operands[0], operands[1]);
   else
      return vprof_trace_command(operands[0], error);
   return NULL;
}

/* The capture would replace the very trace or program that it is made from. */
static bool
check_output(const char *output, char **command, GError **error)
{
   struct stat ours, theirs;

   if (given.bare || !strcmp(output, NO_OUTPUT))
      return true;
   for (unsigned i = 0; command[i] && !stat(output, &ours); i++) {
      if (!stat(command[i], &theirs) && ours.st_dev == theirs.st_dev &&
          ours.st_ino == theirs.st_ino)
         return vprof_fail(error, "the output %s is also an input of the run; choose another name",
                           output);
   }
   return vprof_pack_check_path(output, error);
}

static void
explain_server(const struct vprof_session *session, bool failed)
{
   g_autofree char *log = NULL;

   if (!session->server_log || !g_file_get_contents(session->server_log, &log, NULL, NULL))
      return;

   g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
   for (char **line = lines; *line; line++) {
      if (g_str_has_prefix(*line, "virglprof: "))
         vprof_say("on the host: %s", *line + strlen("virglprof: "));
   }

   g_autofree char *tail = vprof_log_tail(session->server_log);
   if (strstr(log, "failed to initialise renderer"))
      vprof_say(
         "the vtest server could not start the host's GL; see 'virglprof doctor'. It said: %s",
         tail);
   else if (failed && (strstr(log, "context error") || strstr(log, "failed to dispatch")))
      vprof_say("the vtest server said: %s", tail);
}

static void
explain_no_capture(const char *program, int status)
{
   if (status) {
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
   if (!stat(output, &status) && !given.format)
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

   session->keep_folder = !profile;
   return profile && profile->contexts->len && save(session, profile, output) && context;
}

static int
run(struct vprof_session *session, char **command, const char *output, enum vprof_format format)
{
   g_autoptr(GError) error = NULL;

   for (unsigned i = 0; i < G_N_ELEMENTS(passed_on); i++) {
      if (*passed_on[i].value)
         vprof_env_set(&session->env, passed_on[i].variable, *passed_on[i].value);
   }
   if (given.counters)
      vprof_env_set(&session->env, "VIRGLPROF_COUNTERS", "1");

   int status = vprof_program_run(command, session->env, NULL, &error);
   if (error)
      return vprof_cli_failed(error, status);

   vprof_session_stop(session);
   explain_server(session, status != 0);
   return given.bare || conclude(session, command[0], status, output, format)
             ? status
             : VPROF_EXIT_RUN_FAILED;
}

int
vprof_run_main(char **argv)
{
   g_autoptr(GError) error = NULL;
   g_auto(GStrv) command = parse_arguments(argv, &error);
   const char *output = given.output ? given.output : DEFAULT_OUTPUT;
   struct vprof_session_plan plan;
   struct vprof_session session;
   enum vprof_format format = VPROF_FORMAT_TABLE;

   if (!command || !check_options(&plan, &format, &error))
      return vprof_cli_misused("run", error, VPROF_EXIT_RUN_FAILED);
   if (!check_output(output, command, &error))
      return vprof_cli_failed(error, VPROF_EXIT_RUN_FAILED);

   int status = vprof_session_start(&session, &plan, &error)
                   ? run(&session, command, output, format)
                   : vprof_cli_failed(error, VPROF_EXIT_RUN_FAILED);
   vprof_session_finish(&session);
   return status;
}
