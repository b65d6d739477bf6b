/* SPDX-License-Identifier: MIT */

#include <inttypes.h>
#include <sys/utsname.h>

#include "analysis/verdict.h"
#include "cli.h"
#include "run/compat/check.h"
#include "run/launch/bypass.h"
#include "run/launch/children.h"
#include "run/launch/install.h"
#include "run/launch/leftovers.h"
#include "run/launch/session.h"
#include "util/intern.h"
#include "util/table.h"
#include "util/text.h"

#define WIDTH  88
#define INDENT 30

#define OK      "ok"
#define WARNING "warning"
#define PROBLEM "problem"

static char *format_word;

static const GOptionEntry entries[] = {
   VPROF_TEXT_OPTION("format", 0, &format_word, "FORMAT", "table (default), csv or json"),
   {0},
};

static const struct vprof_usage usage = {
   "",
   "Profiles a tiny built-in program to check the set-up, and looks for what would let\n"
   "a program bypass the wrapper. Exits with 1 if profiling cannot work.",
   "Example:\n"
   "  virglprof doctor\n",
};

struct finding {
   const char *check, *status, *detail, *fix;
};

static const struct vprof_column columns[] = {
   {"check", VPROF_CELL_TEXT, offsetof(struct finding, check), 0},
   {"status", VPROF_CELL_TEXT, offsetof(struct finding, status), 0},
   {"detail", VPROF_CELL_TEXT, offsetof(struct finding, detail), 0},
   {"fix", VPROF_CELL_TEXT, offsetof(struct finding, fix), 0},
   {0},
};

static void add(GArray *findings, const char *check, const char *status, const char *fix,
                const char *format, ...) G_GNUC_PRINTF(5, 6);

static void
add(GArray *findings, const char *check, const char *status, const char *fix, const char *format,
    ...)
{
   va_list args;

   va_start(args, format);
   g_autofree char *detail = g_strdup_vprintf(format, args);
   va_end(args);
   g_array_append_vals(findings, &(struct finding){check, status, vprof_intern_string(detail), fix},
                       1);
}

static const char *
known(const struct vprof_side *side, const char *key)
{
   const char *text = vprof_side_info(side, key);

   return text ? text : "unknown";
}

static void
describe_probe(GArray *findings, const struct vprof_profile *profile,
               const struct vprof_recorded_context *context)
{
   g_autoptr(GPtrArray) caveats = vprof_caveats(profile, context);

   add(findings, "wrapper", OK, NULL, "Mesa %s, over %s", known(&context->guest, "mesa"),
       known(&context->guest, "transport"));
   if (context->host.present) {
      add(findings, "host", OK, NULL, "virglrenderer %s on %s%s",
          known(&context->host, "virglrenderer"), known(&context->host, "renderer"),
          vprof_side_number(&context->host, "software") == 1 ? ", a software renderer" : "");
   }
   if (context->samples[VPROF_SAMPLE_VALID])
      add(findings, "GPU timer", OK, NULL, "works; auto chooses %s timing",
          vprof_timing_words[context->timing]);
   if (context->clock.known)
      add(findings, "clocks", OK, NULL, "aligned within %s",
          vprof_text_duration(context->clock.error_ns).text);
   for (unsigned i = 0; i < caveats->len; i++)
      add(findings, "measurement", WARNING, NULL, "%s", (const char *)caveats->pdata[i]);
}

static void
run_probe(GArray *findings, struct vprof_session *session)
{
   static const char *const settings[] = {"VIRGLPROF_RECORD", "VIRGLPROF_GPU_TIMING",
                                          "VIRGLPROF_FRAMES", "VIRGLPROF_FRAME_ON"};
   g_autofree char *probe = vprof_install_path("probe");
   g_autofree char *log = g_build_filename(session->folder, "probe.log", NULL);
   g_autoptr(GError) error = NULL;

   for (unsigned i = 0; i < G_N_ELEMENTS(settings); i++)
      vprof_env_set(&session->env, settings[i], NULL);
   int status = vprof_program_run((char *[]){probe, NULL}, session->env, log, &error);
   vprof_session_stop(session);

   g_auto(GStrv) paths = vprof_session_captures(session);
   g_autoptr(vprof_profile) profile =
      !status && paths[0] ? vprof_profile_open(paths, &error) : NULL;
   const struct vprof_recorded_context *context =
      profile ? vprof_profile_choose(profile, NULL, &error) : NULL;
   if (context) {
      describe_probe(findings, profile, context);
      return;
   }

   g_autofree char *said = vprof_log_tail(log);
   g_autofree char *server_said = session->server_log ? vprof_log_tail(session->server_log) : NULL;
   if (server_said && strstr(server_said, "failed to initialise")) {
      add(findings, "host", PROBLEM,
          "Install an EGL driver (Debian: libegl-mesa0 libgl1-mesa-dri), and check GALLIUM_DRIVER.",
          "the vtest server could not start the host's GL: %s", server_said);
   } else {
      add(findings, "wrapper", PROBLEM, "Deal with the warnings below, or install virglprof again.",
          "a test program left no capture: %s",
          error   ? error->message
          : *said ? said
                  : "it did not load our Mesa");
   }
}

static void
check_stack(GArray *findings)
{
   g_autofree char *folder = vprof_install_path(NULL);
   g_autofree char *missing = vprof_install_missing_libraries();
   g_autoptr(GError) error = NULL;
   struct vprof_session session;

   if (missing) {
      add(findings, "installation", PROBLEM,
          "Install them. For a tarball, share/doc/virglprof/needed-packages lists Debian's "
          "packages.",
          "Mesa needs libraries that this system lacks: %s", missing);
      return;
   }
   if (vprof_session_start(&session, &(struct vprof_session_plan){0}, &error)) {
      add(findings, "installation", OK, NULL, "%s", folder);
      run_probe(findings, &session);
   } else {
      add(findings, "installation", PROBLEM, NULL, "%s", error->message);
   }
   vprof_session_finish(&session);
}

/* As it would be started for plain GL. */
static void
check_vmm(GArray *findings, const char *check, char **command)
{
   g_auto(GStrv) env = g_get_environ();

   vprof_env_use_host_renderer(&env);
   g_autoptr(GPtrArray) vmms = vprof_vmms_in(command, env);
   if (!vmms->len)
      return;

   g_autofree char *doubt = NULL;
   g_autofree char *reason = vprof_check_vmm(vmms->pdata[0], &doubt);
   if (reason)
      add(findings, check, WARNING, NULL, "'virglprof host' will refuse it: %s", reason);
   else if (doubt)
      add(findings, check, WARNING, NULL, "%s", doubt);
   else
      add(findings, check, OK, NULL, "for GL, %s needs nothing that our virglrenderer lacks",
          command[0]);
}

static void
check_renderer(GArray *findings)
{
   g_autofree char *system = NULL;
   g_autofree char *lacked = vprof_compare_with_system(&system);
   struct utsname machine;

   if (lacked)
      add(findings, "virglrenderer", WARNING,
          "'virglprof host' refuses a VM that needs any of it. Profile that one from its guest, or "
          "name a build of your own in VIRGLPROF_VIRGLRENDERER.",
          "ours lacks what %s has: %s", system, lacked);
   else if (system)
      add(findings, "virglrenderer", OK, NULL, "ours has all that %s has", system);

   uname(&machine);
   g_autofree char *qemu = g_strconcat("qemu-system-", machine.machine, NULL);
   check_vmm(findings, "QEMU", (char *[]){qemu, "-device", "virtio-gpu-gl", NULL});
   check_vmm(findings, "crosvm",
             (char *[]){"crosvm", "run", "--gpu", "backend=virglrenderer", NULL});
}

static void
check_leftovers(GArray *findings)
{
   g_autoptr(GPtrArray) leftovers = vprof_leftovers();

   for (unsigned i = 0; i < leftovers->len; i++)
      add(findings, "recordings", WARNING, NULL, "%s", (const char *)leftovers->pdata[i]);
}

static void
check_tools(GArray *findings)
{
   g_autofree char *xvfb = g_find_program_in_path("Xvfb");
   g_autofree char *glretrace = g_find_program_in_path("glretrace");
   const char *display = g_getenv("DISPLAY");
   g_autofree char *socket_path =
      display && display[0] == ':'
         ? g_strdup_printf("/tmp/.X11-unix/X%.*s", (int)strcspn(display + 1, "."), display + 1)
         : NULL;

   if (socket_path && !g_file_test(socket_path, G_FILE_TEST_EXISTS))
      add(findings, "display", WARNING, "Unset DISPLAY, and 'run' starts Xvfb.",
          "DISPLAY=%s, but there is no %s", display, socket_path);
   else if (display && *display)
      add(findings, "display", OK, NULL, "DISPLAY=%s", display);
   else if (vprof_is_virgl_guest())
      add(findings, "display", OK, NULL, "none, so only KMS and offscreen programs can run");
   else if (xvfb)
      add(findings, "display", OK, NULL, "none, so 'run' starts Xvfb");
   else
      add(findings, "display", WARNING, "Install Xvfb (Debian: xvfb).",
          "none, and no Xvfb: programs with windows cannot run");

   if (glretrace)
      add(findings, "apitrace", OK, NULL, "%s", glretrace);
   else
      add(findings, "apitrace", WARNING, "Install it (Debian: apitrace).",
          "not found: traces cannot be replayed");
}

static void
check_bypasses(GArray *findings)
{
   for (const struct vprof_bypass *bypass = vprof_bypasses; bypass->name; bypass++) {
      g_autofree char *evidence = bypass->find();

      if (evidence)
         add(findings, bypass->name, WARNING, bypass->fix, "found %s. %s", evidence,
             bypass->effect);
      else
         add(findings, bypass->name, OK, NULL, "not found; it would bypass the wrapper");
   }
}

static void
print_findings(const GArray *findings, enum vprof_format format, bool works)
{
   json_t *about = json_pack("{sb}", "ok", works);
   struct vprof_table *table =
      format == VPROF_FORMAT_TABLE
         ? NULL
         : vprof_table_begin(stdout, columns, sizeof(struct finding),
                             &(struct vprof_table_options){.format = format, .about = about});

   for (unsigned i = 0; i < findings->len; i++) {
      const struct finding *finding = &g_array_index(findings, struct finding, i);
      g_autofree char *heading = g_strdup_printf("%-8s %s", finding->status, finding->check);

      if (table) {
         vprof_table_add(table, finding);
         continue;
      }
      vprof_text_wrap(stdout, heading, INDENT, finding->detail, WIDTH);
      if (finding->fix)
         vprof_text_wrap(stdout, "", INDENT, finding->fix, WIDTH);
   }

   if (table)
      vprof_table_end(table);
   else
      puts(works ? "\nProfiling works here."
                 : "\nProfiling cannot work until the problem above is fixed.");
   json_decref(about);
}

int
vprof_doctor_main(char **argv)
{
   g_autoptr(GError) error = NULL;
   g_auto(GStrv) operands = vprof_cli_parse(argv, &usage, entries, &error);
   g_autoptr(GArray) findings = g_array_new(false, false, sizeof(struct finding));
   int format = VPROF_FORMAT_TABLE;
   bool works = true;

   if (operands && operands[0])
      vprof_fail(&error, "doctor takes no argument, but was given '%s'", operands[0]);
   if (error || !vprof_cli_word("format", format_word, vprof_format_words, &format, &error))
      return vprof_cli_misused("doctor", error, VPROF_EXIT_USAGE);

   check_stack(findings);
   if (vprof_install_check(NULL))
      check_renderer(findings);
   check_tools(findings);
   check_leftovers(findings);
   check_bypasses(findings);

   for (unsigned i = 0; i < findings->len; i++)
      works &= strcmp(g_array_index(findings, struct finding, i).status, PROBLEM) != 0;
   print_findings(findings, (enum vprof_format)format, works);
   return works ? VPROF_EXIT_SUCCESS : VPROF_EXIT_FAILURE;
}
