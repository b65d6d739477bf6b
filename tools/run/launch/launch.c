/* SPDX-License-Identifier: MIT */

#include "launch.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/base/vprof_clock.h"
#include "loader_log.h"
#include "run/supervise/complete.h"
#include "run/supervise/supervise.h"
#include "run/system/children.h"
#include "run/system/display.h"
#include "run/system/install.h"
#include "util/files.h"

#define START_TIMEOUT_NS (30 * VPROF_S)
#define POLL_US          1000
/* For the server to write its last records. */
#define GRACE_NS (3 * VPROF_S)

const char *const vprof_transport_words[] = {"auto", "vtest", "device", "qemu", "none", NULL};

/* The host does what the wrapper would have been asked to. */
static void
set_for_stock_guest(char ***env, const struct vprof_option_value *options)
{
   const struct vprof_option_value hosts[VPROF_OPTION_COUNT] = {
      [VPROF_OPTION_HOST_CONTROL] = {.text = "1"},
      [VPROF_OPTION_HOST_GPU_TIMING] = options[VPROF_OPTION_GPU_TIMING],
      [VPROF_OPTION_HOST_COUNTERS] = options[VPROF_OPTION_COUNTERS],
      [VPROF_OPTION_HOST_STUB] = options[VPROF_OPTION_STUB],
   };

   vprof_env_set_options(env, hosts);
}

static char **
server_environment(const struct vprof_launch *launch, const struct vprof_launch_plan *plan)
{
   g_autofree char *allowed = g_strconcat(plan->parts ? "" : "times,", "stubs,serial,others",
                                          plan->samples_host ? ",samples" : "", NULL);
   char **env = vprof_env_for_host();

   vprof_env_set_option(&env, VPROF_OPTION_HOST, plan->bare ? NULL : "1");
   vprof_env_set_option(&env, VPROF_OPTION_HOST_OUTPUT,
                        plan->parts || plan->records_others || plan->stock_guest ? launch->parts
                                                                                 : NULL);
   if (plan->stock_guest)
      set_for_stock_guest(&env, plan->stock_guest);
   /* This host has no other guest to protect. */
   vprof_env_set_option(&env, VPROF_OPTION_HOST_ALLOW, allowed);
   if (plan->sample_rate)
      vprof_env_set_option(&env, VPROF_OPTION_SAMPLE, plan->sample_rate);
   /* Our QEMU's sandbox lets it start programs. */
   vprof_env_trust_filters(&env, launch->transport == VPROF_TRANSPORT_QEMU);
   vprof_env_set_option(&env, VPROF_OPTION_HOST_IDLE, "0");
   for (enum vprof_option_id id = VPROF_OPTION_HOST; plan->stock_host && id < VPROF_OPTION_COUNT;
        id++)
      vprof_env_set_option(&env, id, NULL);
   vprof_env_set_all(&env, plan->host_env);
   return env;
}

/* Connecting would do to find out, but would make the server start a renderer for nothing. */
static bool
is_listening(const char *socket_path)
{
   if (!g_file_test(socket_path, G_FILE_TEST_EXISTS))
      return false;

   g_auto(GStrv) lines = vprof_file_lines("/proc/net/unix");
   for (char **line = lines; *line; line++) {
      /* Its flags, of which this one is __SO_ACCEPTCON, come just before a stream's type. */
      if (g_str_has_suffix(*line, socket_path))
         return strstr(*line, " 00010000 0001 ");
   }
   return true;
}

static bool
start_server(struct vprof_launch *launch, char ***env, GError **error)
{
   g_autofree char *server = vprof_install_vtest_server();
   g_autofree char *socket_path = g_build_filename(launch->folder.path, "socket", NULL);
   /* In one word, which is all that the server of 0.10 takes. */
   g_autofree char *option = g_strconcat("--socket-path=", socket_path, NULL);
   char *argv[] = {server, "--use-egl-surfaceless", option, NULL};

   if (!server)
      return vprof_fail(error, "this is the guest's package, and this machine has neither a "
                               "virtio-gpu device with 3D nor a virgl_test_server (Debian: "
                               "virgl-server)");

   /* So that their statuses and CPU times come to us. */
   vprof_env_set(env, "VTEST_LEAVE_CHILDREN", "1");
   launch->server = vprof_child_start(
      (struct vprof_child){argv, *env, VPROF_CHILD_HELPER, launch->server_log, 0}, error);
   if (!launch->server)
      return false;

   for (uint64_t start_ns = vprof_monotonic_ns(); !is_listening(socket_path); g_usleep(POLL_US)) {
      if (vprof_helper_has_exited(launch->server) ||
          vprof_monotonic_ns() - start_ns > START_TIMEOUT_NS)
         return vprof_helper_fail(error, "the vtest server did not start", launch->server_log);
   }
   vprof_env_set(&launch->env, "VTEST_SOCKET_NAME", socket_path);
   return true;
}

/* The driver for --transport none: the user's own choice, with or without our prefix. */
static bool
choose_local_driver(const char **driver, GError **error)
{
   static const char *const all[] = {"llvmpipe", "softpipe", "virpipe", NULL};
   const char *const *drivers = vprof_install_has_llvmpipe() ? all : all + 1;
   const char *value = g_getenv("GALLIUM_DRIVER");

   if (value && g_str_has_prefix(value, "virglprof"))
      value += strlen("virglprof") + (value[strlen("virglprof")] == ':');
   *driver = value && *value ? value : drivers[0];

   return vprof_find_word(drivers, *driver) >= 0 ||
          vprof_fail(error,
                     "GALLIUM_DRIVER names the driver '%s', but virglprof's Mesa has only "
                     "%ssoftpipe and virpipe",
                     *driver, drivers == all ? "llvmpipe, " : "");
}

static bool
set_driver(struct vprof_launch *launch, enum vprof_transport transport, bool bare, GError **error)
{
   const char *driver = transport == VPROF_TRANSPORT_VTEST ? "virpipe" : NULL;

   if (transport == VPROF_TRANSPORT_NONE && !choose_local_driver(&driver, error))
      return false;
   if (transport == VPROF_TRANSPORT_DEVICE && !vprof_is_virgl_guest())
      return vprof_fail(error, "--transport device needs a virtio-gpu device with 3D, and this "
                               "machine has none; use --transport vtest");

   g_autofree char *wrapped = g_strconcat("virglprof", driver ? ":" : NULL, driver, NULL);
   vprof_env_set(&launch->env, "GALLIUM_DRIVER", bare ? driver : wrapped);
   vprof_env_set(&launch->env, "LIBGL_ALWAYS_SOFTWARE", driver ? "1" : NULL);
   return true;
}

static void
set_output(struct vprof_launch *launch, bool bare)
{
   g_autoptr(GString) pattern =
      g_string_new(launch->transport == VPROF_TRANSPORT_QEMU ? launch->folder.path : launch->parts);

   g_string_replace(pattern, "%", "%%", 0);
   g_string_append(pattern, "/guest-%p.vprof");
   vprof_env_set_option(&launch->env, VPROF_OPTION_OUTPUT, bare ? NULL : pattern->str);
}

enum vprof_transport
vprof_transport_resolve(enum vprof_transport transport)
{
   if (transport != VPROF_TRANSPORT_AUTO)
      return transport;
   return vprof_is_virgl_guest() ? VPROF_TRANSPORT_DEVICE : VPROF_TRANSPORT_VTEST;
}

static bool
start_display(struct vprof_launch *launch, const struct vprof_launch_plan *plan, GError **error)
{
   const char *display = g_getenv("DISPLAY");

   return !plan->needs_display || (display && *display) ||
          launch->transport == VPROF_TRANSPORT_DEVICE ||
          vprof_display_start(launch->folder.path, &launch->env, &launch->display, error);
}

/* What the program has without VirGL: in a guest llvmpipe, and else what a server would get. */
static void
use_local_gl(struct vprof_launch *launch, const struct vprof_launch_plan *plan)
{
   vprof_env_strip_guest(&launch->env);
   if (launch->transport == VPROF_TRANSPORT_DEVICE) {
      vprof_env_set(&launch->env, "LIBGL_ALWAYS_SOFTWARE", "1");
      vprof_env_set(&launch->env, "GBM_ALWAYS_SOFTWARE", "1");
      vprof_env_set(&launch->env, "GALLIUM_DRIVER", "llvmpipe");
   } else {
      vprof_env_set_all(&launch->env, plan->host_env);
   }
}

static bool
use_our_mesa(struct vprof_launch *launch, GError **error)
{
   if (!vprof_loader_log_start(launch->folder.path, &launch->env, error) ||
       !vprof_env_use_drirc(&launch->env, launch->folder.path, error))
      return false;
   vprof_env_use_guest_mesa(&launch->env);
   return true;
}

bool
vprof_launch_start(struct vprof_launch *launch, const struct vprof_launch_plan *plan,
                   GError **error)
{
   enum vprof_transport transport = vprof_transport_resolve(plan->transport);
   /* An older Mesa would look for the vtest server at a fixed path, and might find another's. */
   bool uses_system_mesa = plan->stock_guest && transport == VPROF_TRANSPORT_QEMU;
   unsigned sides =
      (uses_system_mesa ? 0 : VPROF_INSTALL_GUEST) |
      (plan->stock_guest || transport == VPROF_TRANSPORT_QEMU ? VPROF_INSTALL_HOST : 0);

   *launch = (struct vprof_launch){
      .transport = transport, .stock_guest = plan->stock_guest, .env = g_get_environ()};

   vprof_children_begin();
   if (plan->local) {
      use_local_gl(launch, plan);
      return vprof_install_check(0, error) && vprof_temp_folder_init(&launch->folder, error) &&
             start_display(launch, plan, error);
   }
   if (!vprof_install_check(sides, error) ||
       !set_driver(launch, transport, plan->bare || plan->stock_guest, error) ||
       !vprof_temp_folder_init(&launch->folder, error) ||
       (plan->parts && !vprof_folder_prepare(plan->parts, error)) ||
       (!uses_system_mesa && !use_our_mesa(launch, error)))
      return false;

   /* Absolute, since the program may change its folder. */
   launch->parts = g_canonicalize_filename(plan->parts ? plan->parts : launch->folder.path, NULL);
   launch->older_parts = vprof_captures_in(launch->parts);
   launch->server_log = g_build_filename(launch->folder.path, "server.log", NULL);
   set_output(launch, plan->bare || plan->stock_guest);
   vprof_env_trust_filters(&launch->env, 0);

   g_auto(GStrv) env = server_environment(launch, plan);
   if (transport == VPROF_TRANSPORT_QEMU)
      return vprof_vm_start(&launch->vm, &plan->vm, launch->folder.path, env, launch->server_log,
                            error);
   return (transport != VPROF_TRANSPORT_VTEST || start_server(launch, &env, error)) &&
          start_display(launch, plan, error);
}

int
vprof_launch_supervise(struct vprof_launch *launch, char **command, bool quiet, GError **error)
{
   if (launch->transport != VPROF_TRANSPORT_QEMU)
      return vprof_supervise(
         &(struct vprof_supervision){command, launch->env, launch->parts, quiet, false}, error);

   g_autoptr(GStrvBuilder) words = g_strv_builder_new();
   g_strv_builder_add_many(words, vprof_install_path("vm/supervise"), launch->folder.path,
                           quiet ? "quiet" : "verbose", NULL);
   g_strv_builder_addv(words, (const char **)command);

   g_auto(GStrv) supervised = g_strv_builder_end(words);
   return vprof_vm_run(&launch->vm, supervised, launch->env, error);
}

void
vprof_launch_abort(struct vprof_launch *launch)
{
   vprof_helper_stop(launch->server, 0, NULL);
   launch->server = 0;
   vprof_launch_stop(launch);
}

static bool
move_to_parts(const struct vprof_launch *launch, const char *from)
{
   const char *name = basename(from);
   g_autoptr(GMappedFile) bytes = vprof_file_map(from);
   g_autofree char *to = g_build_filename(launch->parts, name, NULL);
   int fd = -1;

   /* A VM's process ids are the same each time. */
   for (unsigned number = 2;
        bytes && (fd = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) < 0 &&
        errno == EEXIST;
        number++) {
      g_free(to);
      to =
         g_strdup_printf("%s/%.*s-%u.vprof", launch->parts, (int)strcspn(name, "."), name, number);
   }
   if (fd < 0)
      return false;

   bool written =
      vprof_write_all(fd, g_mapped_file_get_contents(bytes), g_mapped_file_get_length(bytes));
   written &= !close(fd);
   unlink(written ? from : to);
   return written;
}

/* The VM may not write to the user's folder, which could hold anything. */
static void
collect_parts(struct vprof_launch *launch)
{
   g_auto(GStrv) paths = vprof_captures_in(launch->folder.path);

   for (char **path = paths; *path && strcmp(launch->parts, launch->folder.path) != 0; path++) {
      if (!move_to_parts(launch, *path)) {
         vprof_say("cannot write to %s, so the guest's part stays in %s", launch->parts, *path);
         launch->folder.keep_captures = true;
      }
   }
}

void
vprof_launch_stop(struct vprof_launch *launch)
{
   /* A wrapped guest finds this out for itself, and its report says so. */
   if (launch->vm.qemu && launch->vm.is_emulated && launch->stock_guest)
      vprof_say("the guest's CPU was emulated, so its share of a frame is several times too large");
   if (!vprof_helper_stop(launch->server, GRACE_NS, &launch->host_crash))
      vprof_say("the host was still serving a process; its connection was ended");
   vprof_helper_stop(launch->display, GRACE_NS, NULL);

   bool had_vm = launch->vm.qemu;
   vprof_vm_stop(&launch->vm);
   if (had_vm)
      collect_parts(launch);
   launch->server = launch->display = 0;
}

void
vprof_launch_explain(const struct vprof_launch *launch, bool failed)
{
   g_autofree char *log = launch->server_log ? vprof_file_text(launch->server_log) : NULL;

   if (!log)
      return;

   g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
   for (char **line = lines; *line; line++) {
      if (g_str_has_prefix(*line, "virglprof: "))
         vprof_say("on the host: %s", *line + strlen("virglprof: "));
   }

   g_autofree char *tail = vprof_log_tail(launch->server_log);
   if (strstr(log, "failed to initialise renderer"))
      vprof_say(
         "the vtest server could not start the host's GL; see 'virglprof doctor'. It said: %s",
         tail);
   else if (failed && (strstr(log, "context error") || strstr(log, "failed to dispatch")))
      vprof_say("the host said: %s", tail);
}

char **
vprof_launch_captures(const struct vprof_launch *launch)
{
   return launch->parts ? vprof_new_captures(launch->parts, launch->older_parts)
                        : g_new0(char *, 1);
}

void
vprof_launch_finish(struct vprof_launch *launch)
{
   vprof_launch_stop(launch);
   vprof_temp_folder_finish(&launch->folder);
   g_strfreev(launch->older_parts);
   g_strfreev(launch->env);
   g_free(launch->server_log);
   g_free(launch->parts);
}
