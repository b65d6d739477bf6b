/* SPDX-License-Identifier: MIT */

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "cli.h"
#include "common/base/vprof_options.h"
#include "common/format/vprof_stubs.h"
#include "model/profile.h"
#include "run/compat/check.h"
#include "run/compat/needs.h"
#include "run/compat/script.h"
#include "run/launch/children.h"
#include "run/launch/install.h"
#include "run/launch/renderer_watch.h"
#include "util/text.h"

#define DEFAULT_FOLDER "virglprof-host"
#define NO_OUTPUT      "/dev/null"
#define MOST_LISTED    8
/* For a vtest server's children to end their files. */
#define GRACE_NS (1 * VPROF_S)
#define POLL_US  10000

static char *output, *gpu_timing, *stub;
static gboolean control, counters, force;

static const GOptionEntry entries[] = {
   VPROF_TEXT_OPTION("output", 'o', &output, "DIR",
                     "Write captures here (default: " DEFAULT_FOLDER "); " NO_OUTPUT " for none"),
   VPROF_FLAG_OPTION("control", &control, "Let 'list', 'ctl' and 'top' reach the guest's contexts"),
   VPROF_TEXT_OPTION("gpu-timing", 0, &gpu_timing, "MODE",
                     "auto (default), pass, draw, serial or off, unless a guest asks for another"),
   VPROF_FLAG_OPTION("counters", &counters, "Also count vertices, primitives and pixels"),
   VPROF_TEXT_OPTION("stub", 0, &stub, "LIST",
                     "Switch off host-draws, geometry, viewport, textures, fragment"),
   VPROF_FLAG_OPTION("force", &force, "Start the VMM even if it needs what our library lacks"),
   {0},
};

static const struct vprof_usage usage = {
   "-- VMM [ARGUMENT...]",
   "Starts QEMU, crosvm or a vtest server on the instrumented virglrenderer, and records\n"
   "every context of its guest. A 'virglprof run' in that guest then gets both sides.",
   "Examples:\n"
   "  virglprof host -- qemu-system-x86_64 -device virtio-vga-gl -display gtk,gl=on disk.img\n"
   "  virglprof host --control -o /dev/null -- virgl_test_server --use-egl-surfaceless\n",
};

static bool
parse(char **argv, char ***command, GError **error)
{
   g_auto(GStrv) ours = vprof_cli_split(argv, command);
   g_auto(GStrv) operands = vprof_cli_parse(ours, &usage, entries, error);
   uint32_t stubs = 0;

   if (!*command && (!operands || operands[0])) {
      g_clear_error(error);
      return vprof_fail(error, "the VMM and its own options go after '--'");
   }
   if (!operands ||
       !vprof_cli_word("gpu-timing", gpu_timing, vprof_timing_words, &(int){0}, error) ||
       !vprof_cli_word_set("stub", stub, vprof_stub_words, &stubs, error))
      return false;
   if (operands[0])
      return vprof_fail(error, "'%s' is not an option; the folder goes after -o", operands[0]);
   if (stubs & ~VPROF_HOST_STUBS)
      return vprof_fail(error, "only a guest can stub %s",
                        vprof_stub_list(stubs & ~VPROF_HOST_STUBS).text);
   return (*command && **command) || vprof_fail(error, "say what to start: -- VMM ARGUMENT...");
}

static char **
environment_for(const char *folder, const char *run)
{
   char **env = g_get_environ();

   vprof_env_strip_guest(&env);
   vprof_env_use_host_renderer(&env);
   vprof_env_set(&env, "VIRGLPROF_HOST", "1");
   vprof_env_set(&env, "VIRGLPROF_HOST_RUN", run);
   vprof_env_set(&env, "VIRGLPROF_HOST_OUTPUT", folder);
   if (control)
      vprof_env_set(&env, "VIRGLPROF_HOST_CONTROL", "1");
   if (counters)
      vprof_env_set(&env, "VIRGLPROF_HOST_COUNTERS", "1");
   if (gpu_timing)
      vprof_env_set(&env, "VIRGLPROF_HOST_GPU_TIMING", gpu_timing);
   if (stub)
      vprof_env_set(&env, "VIRGLPROF_HOST_STUB", stub);
   return env;
}

/* A script that only asks for the version may start the VM under a condition. */
static bool
is_known(const struct vprof_vmm *vmm)
{
   g_autofree char *words = g_strjoinv(" ", vmm->argv);

   return vmm->kind != VPROF_VMM_OTHER && !strstr(words, VPROF_UNKNOWN) &&
          (!vmm->in_script || vprof_needs_of(vmm).starts_renderer);
}

static bool
check_command(char **command, GError **error)
{
   g_auto(GStrv) env = environment_for(NULL, NULL);
   g_autoptr(GPtrArray) vmms = vprof_vmms_in(command, env);
   bool known = vmms->len;

   for (unsigned i = 0; i < vmms->len; i++) {
      const struct vprof_vmm *vmm = vmms->pdata[i];
      g_autofree char *doubt = NULL;
      g_autofree char *reason = vprof_check_vmm(vmm, &doubt);

      if (reason)
         return vprof_fail(error,
                           "nothing was started: %s. Without 'virglprof host' the VM runs as ever, "
                           "and 'virglprof run' in it gets the guest's side",
                           reason);
      if (doubt)
         vprof_say("%s", doubt);
      known &= is_known(vmm);
   }

   g_autofree char *system = NULL;
   g_autofree char *lacked = known ? NULL : vprof_compare_with_system(&system);
   if (lacked)
      vprof_say("cannot tell what '%s' needs of virglrenderer. Ours lacks what %s has: %s",
                command[0], system, lacked);
   return true;
}

/* For what a script hid. The VM is under way by now, so ending it is left to its user. */
static void
check_running(char **argv)
{
   g_auto(GStrv) env = g_get_environ();
   g_autoptr(GPtrArray) vmms = vprof_vmms_in(argv, env);
   g_autofree char *reason = vmms->len ? vprof_check_options(vmms->pdata[0]) : NULL;

   if (reason)
      vprof_say("shut the VM down: %s", reason);
}

static int
most_frames_first(const void *a, const void *b)
{
   const struct vprof_recorded_context *x = *(struct vprof_recorded_context *const *)a,
                                       *y = *(struct vprof_recorded_context *const *)b;

   return (x->frames->len < y->frames->len) - (x->frames->len > y->frames->len);
}

/* Another `host` may be writing to the same folder. */
static bool
is_of_another_run(const struct vprof_profile *profile, const char *run)
{
   const struct vprof_recorded_context *first =
      profile->contexts->len ? profile->contexts->pdata[0] : NULL;
   const char *its = first ? vprof_side_info(&first->host, "run") : NULL;

   return its && strcmp(its, run) != 0;
}

static void
list_contexts(const struct vprof_profile *profile, const char *path)
{
   GPtrArray *contexts = profile->contexts;
   vprof_say("wrote %s, with %s%s", path, vprof_text_counted(contexts->len, "context").text,
             vprof_capture_is_truncated(profile->capture) ? "; it ends early" : "");
   g_ptr_array_sort(contexts, most_frames_first);
   for (unsigned i = 0; i < MIN(contexts->len, MOST_LISTED); i++) {
      const struct vprof_recorded_context *context = contexts->pdata[i];

      if (context->frames->len)
         vprof_say("  --context %-3" PRIu64 " %s, %s", context->index,
                   vprof_context_program(context),
                   vprof_text_counted(context->frames->len, "frame").text);
   }
}

/* Returns how many there are. */
static unsigned
list_new_captures(const char *folder, char **older, const char *run)
{
   g_auto(GStrv) paths = vprof_captures_in(folder);
   unsigned count = 0;

   for (char **path = paths; *path; path++) {
      g_autofree char *name = g_path_get_basename(*path);

      if (!g_str_has_prefix(name, "host-") || g_strv_contains((const char *const *)older, *path))
         continue;
      if (count >= MOST_LISTED) {
         count++;
         continue;
      }

      g_autoptr(GError) error = NULL;
      g_autoptr(vprof_profile) profile = vprof_profile_open((char *[]){*path, NULL}, &error);
      if (profile && is_of_another_run(profile, run))
         continue;
      count++;
      if (profile)
         list_contexts(profile, *path);
      else
         vprof_say("%s", error->message);
   }
   if (count > MOST_LISTED)
      vprof_say("and %u more files", count - MOST_LISTED);
   if (count)
      vprof_say("'virglprof report' reads each, and 'virglprof merge' joins them with a guest's");
   return count;
}

/* Returns false if some still run, as when the VMM has made itself a daemon. */
static bool
await_children(const char *marker)
{
   uint64_t start_ns = vprof_monotonic_ns();

   for (; vprof_family_signal(&(struct vprof_family){.marker = marker}, 0); g_usleep(POLL_US)) {
      if (vprof_monotonic_ns() - start_ns > GRACE_NS)
         return false;
   }
   return true;
}

static int
run(char **command, const char *folder)
{
   g_autoptr(GError) error = NULL;
   g_autofree char *id = g_uuid_string_random();
   g_autofree char *marker = g_strconcat("VIRGLPROF_HOST_RUN=", id, NULL);
   g_autofree char *absolute = folder ? g_canonicalize_filename(folder, NULL) : NULL;
   g_auto(GStrv) env = environment_for(absolute, id);
   g_auto(GStrv) older = folder ? vprof_captures_in(folder) : NULL;
   struct vprof_renderer_watch watch;

   vprof_children_begin();
   vprof_renderer_watch_start(&watch, marker, force ? NULL : check_running);
   int status = vprof_program_run(command, env, NULL, &error);
   bool ended = await_children(marker);
   vprof_renderer_watch_stop(&watch);

   g_autofree char *other = watch.other;
   if (error)
      return vprof_cli_failed(error, status);
   if (!ended && watch.found_ours) {
      vprof_say("'%s' has left a process running, which goes on recording", command[0]);
      return status;
   }
   if (folder && list_new_captures(folder, older, id))
      return status;

   if (other)
      vprof_say("no capture: '%s' used %s. Its own search path, or a wrapper, may override "
                "LD_LIBRARY_PATH",
                command[0], other);
   else if (!watch.found_ours)
      vprof_say("no capture: '%s' was not seen to load virglrenderer. QEMU needs a device such as "
                "virtio-vga-gl; a VMM that is linked statically, or run by sudo, ignores ours",
                command[0]);
   else if (folder)
      vprof_say("no capture: the guest made no GL context, or a sandbox hid %s", folder);
   return status || watch.found_ours ? status : VPROF_EXIT_RUN_FAILED;
}

int
vprof_host_main(char **argv)
{
   g_autoptr(GError) error = NULL;
   char **command = NULL;

   if (!parse(argv, &command, &error))
      return vprof_cli_misused("host", error, VPROF_EXIT_RUN_FAILED);

   const char *folder = !output ? DEFAULT_FOLDER : strcmp(output, NO_OUTPUT) ? output : NULL;
   bool is_new = folder && !g_file_test(folder, G_FILE_TEST_EXISTS);
   if (vprof_install_check(&error) && (force || check_command(command, &error)) && folder &&
       (g_mkdir_with_parents(folder, 0777) || access(folder, W_OK | X_OK)))
      vprof_fail(&error, "cannot write to the folder %s: %s", folder, g_strerror(errno));
   if (error)
      return vprof_cli_failed(error, VPROF_EXIT_RUN_FAILED);

   int status = run(command, folder);
   /* It goes only if it is empty, and the VMM makes it again if it has need. */
   if (is_new)
      rmdir(folder);
   return status;
}
