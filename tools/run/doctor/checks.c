/* SPDX-License-Identifier: MIT */

#include "checks.h"

#include <sys/utsname.h>

#include "analysis/findings/findings.h"
#include "bypass.h"
#include "run/compat/check.h"
#include "run/launch/launch.h"
#include "run/system/children.h"
#include "run/system/install.h"
#include "sources/open.h"
#include "util/intern.h"

#define OK      "ok"
#define WARNING "warning"
#define PROBLEM "problem"
#define SLOW    "slow"

#define INSTALL_THEM \
   "Install them. For a tarball, share/doc/virglprof/needed-packages lists Debian's packages."

G_GNUC_PRINTF(5, 6)
static void
add(GArray *rows, const char *check, const char *status, const char *fix, const char *format, ...)
{
   va_list args;

   va_start(args, format);
   g_autofree char *detail = g_strdup_vprintf(format, args);
   va_end(args);
   g_array_append_vals(rows,
                       &(struct vprof_checkup){check, status, vprof_intern_string(detail), fix}, 1);
}

static void
add_warnings(GArray *rows, const char *check, const GPtrArray *sentences)
{
   for (unsigned i = 0; i < sentences->len; i++)
      add(rows, check, WARNING, NULL, "%s", (const char *)sentences->pdata[i]);
}

static const char *
known(const struct vprof_side *side, const char *key)
{
   const char *text = vprof_side_info(side, key);

   return text ? text : "unknown";
}

static void
add_findings(GArray *rows, const struct vprof_profile *profile,
             const struct vprof_recorded_context *context)
{
   struct vprof_summary summary;

   vprof_summary_init(&summary, profile, context, VPROF_ALL_FRAMES);

   g_autoptr(GArray) findings = vprof_setup_findings(&summary);
   for (unsigned i = 0; i < findings->len; i++) {
      const struct vprof_finding *finding = &g_array_index(findings, struct vprof_finding, i);

      add(rows, finding->rule->id, SLOW, finding->fix, "%s. %s", finding->rule->title,
          finding->evidence);
   }
   vprof_summary_finish(&summary);
}

static void
describe_probe(GArray *rows, const struct vprof_profile *profile,
               const struct vprof_recorded_context *context)
{
   g_autoptr(GPtrArray) caveats = vprof_caveats(profile, context);

   add(rows, "wrapper", OK, NULL, "Mesa %s, over %s", known(&context->guest, "mesa"),
       known(&context->guest, "transport"));
   if (context->host.present) {
      add(rows, "host", OK, NULL, "virglrenderer %s on %s%s",
          known(&context->host, "virglrenderer"), known(&context->host, "renderer"),
          vprof_side_number(&context->host, "software") == 1 ? ", a software renderer" : "");
   }
   if (context->samples[VPROF_SAMPLE_VALID])
      add(rows, "GPU timer", OK, NULL, "works; auto chooses %s timing",
          vprof_timing_words[context->timing]);
   if (context->clock.known)
      add(rows, "clocks", OK, NULL, "aligned within %s",
          vprof_text_duration(context->clock.error_ns).text);
   add_warnings(rows, "measurement", caveats);
   add_findings(rows, profile, context);
}

static void
run_probe(GArray *rows, struct vprof_launch *launch, struct vprof_environment *environment)
{
   static const enum vprof_option_id settings[] = {VPROF_OPTION_RECORD, VPROF_OPTION_GPU_TIMING,
                                                   VPROF_OPTION_FRAMES, VPROF_OPTION_FRAME_ON};
   g_autofree char *log = g_build_filename(launch->folder.path, "probe.log", NULL);
   g_autoptr(GError) error = NULL;

   for (unsigned i = 0; i < G_N_ELEMENTS(settings); i++)
      vprof_env_set_option(&launch->env, settings[i], NULL);
   int status =
      vprof_program_run((struct vprof_child){(char *[]){(char *)vprof_install_path("probe"), NULL},
                                             launch->env, .log = log},
                        &error);
   vprof_launch_stop(launch);

   g_auto(GStrv) paths = vprof_launch_captures(launch);
   g_autoptr(vprof_profile) profile =
      !status && paths[0] ? vprof_profile_open(paths, &error) : NULL;
   const struct vprof_recorded_context *context =
      profile ? vprof_profile_choose(profile, NULL, &error) : NULL;
   if (context) {
      describe_probe(rows, profile, context);
      *environment = vprof_context_environment(context);
      return;
   }

   g_autofree char *said = vprof_log_tail(log);
   g_autofree char *server_said = vprof_log_tail(launch->server_log);
   if (strstr(server_said, "failed to initialise")) {
      add(rows, "host", PROBLEM,
          "Install an EGL driver (Debian: libegl-mesa0 libgl1-mesa-dri), and check GALLIUM_DRIVER.",
          "the vtest server could not start the host's GL: %s", server_said);
   } else {
      add(rows, "wrapper", PROBLEM, "Deal with the warnings below, or install virglprof again.",
          "a test program left no capture: %s",
          error   ? error->message
          : *said ? said
                  : "it did not load our Mesa");
   }
}

static void
check_stack(GArray *rows, struct vprof_environment *environment)
{
   g_autofree char *missing = vprof_install_missing_libraries();
   g_autoptr(GError) error = NULL;
   struct vprof_launch launch;

   if (missing) {
      add(rows, "installation", PROBLEM, INSTALL_THEM,
          "Mesa needs libraries that this system lacks: %s", missing);
      return;
   }
   if (vprof_launch_start(&launch, &(struct vprof_launch_plan){0}, &error)) {
      add(rows, "installation", OK, NULL, "%s", vprof_install_path(NULL));
      run_probe(rows, &launch, environment);
   } else {
      add(rows, "installation", PROBLEM, NULL, "%s", error->message);
   }
   vprof_launch_finish(&launch);
}

static void
check_host_package(GArray *rows)
{
   g_autoptr(GError) error = NULL;

   if (vprof_install_check(VPROF_INSTALL_HOST, &error))
      add(rows, "installation", OK, NULL, "%s, with the host's side alone, so no program was tried",
          vprof_install_path(NULL));
   else
      add(rows, "installation", PROBLEM, NULL, "%s", error->message);
}

/* As it would be started for plain GL. */
static void
check_vmm(GArray *rows, const char *check, char **command)
{
   g_auto(GStrv) env = vprof_env_for_host();
   g_autoptr(GPtrArray) vmms = vprof_vmms_in(command, env);
   if (!vmms->len)
      return;

   g_autofree char *warning = NULL;
   g_autofree char *reason = vprof_check_vmm(vmms->pdata[0], &warning);
   if (reason)
      add(rows, check, WARNING, NULL, "'virglprof host' will refuse it: %s", reason);
   else if (warning)
      add(rows, check, WARNING, NULL, "%s", warning);
   else
      add(rows, check, OK, NULL, "for GL, %s needs nothing that our virglrenderer lacks",
          command[0]);
}

static void
check_renderer(GArray *rows)
{
   g_autofree char *system = NULL;
   g_autofree char *lacked = vprof_compare_with_system(&system);
   g_autofree char *missing = vprof_install_missing_host_libraries();
   struct utsname machine;

   if (missing) {
      add(rows, "virglrenderer", vprof_is_virgl_guest() ? WARNING : PROBLEM, INSTALL_THEM,
          "it needs libraries that this system lacks: %s", missing);
      return;
   }
   if (lacked)
      add(rows, "virglrenderer", WARNING,
          "'virglprof host' refuses a VM that needs any of it. Profile that one from its guest, or "
          "name a build of your own in VIRGLPROF_VIRGLRENDERER.",
          "ours lacks what %s has: %s", system, lacked);
   else if (system)
      add(rows, "virglrenderer", OK, NULL, "ours has all that %s has", system);

   uname(&machine);
   g_autofree char *qemu = g_strconcat("qemu-system-", machine.machine, NULL);
   check_vmm(rows, "QEMU", (char *[]){qemu, "-device", "virtio-gpu-gl", NULL});
   check_vmm(rows, "crosvm", (char *[]){"crosvm", "run", "--gpu", "backend=virglrenderer", NULL});
}

static void
check_tools(GArray *rows)
{
   g_autofree char *xvfb = g_find_program_in_path("Xvfb");
   g_autofree char *glretrace = g_find_program_in_path("glretrace");
   const char *display = g_getenv("DISPLAY");
   g_autofree char *socket_path =
      display && display[0] == ':'
         ? g_strdup_printf("/tmp/.X11-unix/X%.*s", (int)strcspn(display + 1, "."), display + 1)
         : NULL;

   if (socket_path && !g_file_test(socket_path, G_FILE_TEST_EXISTS))
      add(rows, "display", WARNING, "Unset DISPLAY, and 'run' starts Xvfb.",
          "DISPLAY=%s, but there is no %s", display, socket_path);
   else if (display && *display)
      add(rows, "display", OK, NULL, "DISPLAY=%s", display);
   else if (vprof_is_virgl_guest())
      add(rows, "display", OK, NULL, "none, so only KMS and offscreen programs can run");
   else if (xvfb)
      add(rows, "display", OK, NULL, "none, so 'run' starts Xvfb");
   else
      add(rows, "display", WARNING, "Install Xvfb (Debian: xvfb).",
          "none, and no Xvfb: programs with windows cannot run");

   if (glretrace)
      add(rows, "apitrace", OK, NULL, "%s", glretrace);
   else
      add(rows, "apitrace", WARNING, "Install it (Debian: apitrace).",
          "not found: traces cannot be replayed");
}

static void
check_bypasses(GArray *rows)
{
   for (const struct vprof_bypass *bypass = vprof_bypasses; bypass->name; bypass++) {
      g_autofree char *evidence = vprof_bypass_evidence(bypass);

      if (evidence)
         add(rows, bypass->name, WARNING, bypass->fix, "found %s. %s", evidence, bypass->effect);
      else
         add(rows, bypass->name, OK, NULL, "not found; it would bypass the wrapper");
   }
}

GArray *
vprof_doctor_check(bool *works, struct vprof_environment *environment)
{
   GArray *rows = g_array_new(false, false, sizeof(struct vprof_checkup));
   g_autoptr(GPtrArray) leftovers = vprof_leftovers();

   *environment = vprof_local_environment();
   if (vprof_install_sides() & VPROF_INSTALL_GUEST)
      check_stack(rows, environment);
   else
      check_host_package(rows);
   if (vprof_install_check(VPROF_INSTALL_HOST, NULL))
      check_renderer(rows);
   check_tools(rows);
   add_warnings(rows, "recordings", leftovers);
   check_bypasses(rows);

   *works = true;
   for (unsigned i = 0; i < rows->len; i++)
      *works &= strcmp(g_array_index(rows, struct vprof_checkup, i).status, PROBLEM) != 0;
   return rows;
}
