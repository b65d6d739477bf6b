/* SPDX-License-Identifier: MIT */

#include "session.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "children.h"
#include "common/base/vprof_clock.h"
#include "common/base/vprof_options.h"
#include "common/base/vprof_value.h"
#include "display.h"
#include "drirc.h"
#include "install.h"
#include "leftovers.h"
#include "load.h"
#include "loader_log.h"
#include "sources/capture/capture.h"
#include "supervise.h"

#define START_TIMEOUT_NS (30 * VPROF_S)
#define POLL_US          1000
/* For the server to write its last records. */
#define GRACE_NS (3 * VPROF_S)

const char *const vprof_transport_words[] = {"auto", "vtest", "device", "qemu", "none", NULL};

static bool
make_folder(struct vprof_session *session, GError **error)
{
   const char *parent = vprof_temporary_parent();
   g_autofree char *folder = g_build_filename(parent, VPROF_FOLDER_PREFIX "XXXXXX", NULL);

   if (!g_mkdtemp(folder))
      return vprof_fail(error, "cannot make a temporary folder in %s: %s", parent,
                        g_strerror(errno));
   session->claim = vprof_folder_claim(folder);
   session->folder = g_steal_pointer(&folder);
   return true;
}

static bool
prepare_parts(struct vprof_session *session, const char *wanted, GError **error)
{
   /* Absolute, since the program may change its folder. */
   session->parts = g_canonicalize_filename(wanted ? wanted : session->folder, NULL);
   if (g_mkdir_with_parents(session->parts, 0777) || access(session->parts, W_OK | X_OK))
      return vprof_fail(error, "cannot write to the folder %s: %s", wanted, g_strerror(errno));

   g_autoptr(GDir) listing = g_dir_open(session->parts, 0, error);
   for (const char *name; listing && (name = g_dir_read_name(listing));)
      g_hash_table_add(session->older_parts, g_strdup(name));
   return listing;
}

static char **
server_environment(const struct vprof_session *session, const struct vprof_session_plan *plan)
{
   char **env = g_get_environ();

   vprof_env_strip_guest(&env);
   vprof_env_use_host_renderer(&env);
   vprof_env_set(&env, "VIRGLPROF_HOST", plan->bare ? NULL : "1");
   vprof_env_set(&env, "VIRGLPROF_HOST_OUTPUT", plan->parts ? session->parts : NULL);
   /* This host has no other guest to protect. */
   vprof_env_set(&env, "VIRGLPROF_HOST_ALLOW",
                 plan->parts ? "stubs,serial,others" : "times,stubs,serial,others");
   vprof_env_set(&env, "VIRGLPROF_HOST_IDLE", "0");

   for (char **setting = plan->host_env; setting && *setting; setting++) {
      g_auto(GStrv) halves = g_strsplit(*setting, "=", 2);
      vprof_env_set(&env, halves[0], halves[1]);
   }
   return env;
}

/* Connecting would do to find out, but would make the server start a renderer for nothing. */
static bool
is_listening(const char *socket_path)
{
   g_autofree char *sockets = NULL;

   if (!g_file_test(socket_path, G_FILE_TEST_EXISTS))
      return false;
   if (!g_file_get_contents("/proc/net/unix", &sockets, NULL, NULL))
      return true;

   const char *line = strstr(sockets, socket_path);
   while (line && line > sockets && line[-1] != '\n')
      line--;

   /* The fourth field has the flags, and this one is __SO_ACCEPTCON. */
   g_auto(GStrv) fields = line ? g_strsplit(line, " ", 5) : NULL;
   return !fields || g_strv_length(fields) < 5 || !strcmp(fields[3], "00010000");
}

static bool
start_server(struct vprof_session *session, const struct vprof_session_plan *plan, GError **error)
{
   g_autofree char *server = vprof_install_path("host/virgl_test_server");
   g_autofree char *socket_path = g_build_filename(session->folder, "socket", NULL);
   g_auto(GStrv) env = server_environment(session, plan);
   char *argv[] = {server, "--use-egl-surfaceless", "--socket-path", socket_path, NULL};

   session->server_log = g_build_filename(session->folder, "server.log", NULL);
   /* So that their statuses and CPU times come to us. */
   vprof_env_set(&env, "VTEST_LEAVE_CHILDREN", "1");
   session->server = vprof_helper_start(argv, env, session->server_log, -1, error);
   if (!session->server)
      return false;

   for (uint64_t start_ns = vprof_monotonic_ns(); !is_listening(socket_path); g_usleep(POLL_US)) {
      if (vprof_helper_has_exited(session->server) ||
          vprof_monotonic_ns() - start_ns > START_TIMEOUT_NS) {
         g_autofree char *tail = vprof_log_tail(session->server_log);
         return vprof_fail(error, "the vtest server did not start: %s",
                           *tail ? tail : "it gave no reason");
      }
   }
   vprof_env_set(&session->env, "VTEST_SOCKET_NAME", socket_path);
   return true;
}

static bool
start_vm(struct vprof_session *session, const struct vprof_session_plan *plan, GError **error)
{
   g_auto(GStrv) env = server_environment(session, plan);
   g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
   struct vprof_vm_plan vm = plan->vm;

   if (vm.shares)
      g_strv_builder_addv(folders, (const char **)vm.shares);
   g_strv_builder_add(folders, session->folder);
   g_auto(GStrv) shares = g_strv_builder_end(folders);
   vm.shares = shares;

   session->server_log = g_build_filename(session->folder, "server.log", NULL);
   return vprof_vm_start(&session->vm, &vm, session->folder, env, session->server_log, error);
}

/* The driver for --transport none: the user's own choice, with or without our prefix. */
static bool
choose_local_driver(const char **driver, GError **error)
{
   const char *value = g_getenv("GALLIUM_DRIVER");

   if (value && g_str_has_prefix(value, "virglprof"))
      value += strlen("virglprof") + (value[strlen("virglprof")] == ':');
   *driver = value && *value ? value : "llvmpipe";

   return vprof_find_word((const char *[]){"llvmpipe", "softpipe", "virpipe", NULL}, *driver) >=
             0 ||
          vprof_fail(error,
                     "GALLIUM_DRIVER names the driver '%s', but virglprof's Mesa has only "
                     "llvmpipe, softpipe and virpipe",
                     *driver);
}

static bool
set_driver(struct vprof_session *session, enum vprof_transport transport, bool bare, GError **error)
{
   const char *driver = transport == VPROF_TRANSPORT_VTEST ? "virpipe" : NULL;

   if (transport == VPROF_TRANSPORT_NONE && !choose_local_driver(&driver, error))
      return false;
   if (transport == VPROF_TRANSPORT_DEVICE && !vprof_is_virgl_guest())
      return vprof_fail(error, "--transport device needs a virtio-gpu device with 3D, and this "
                               "machine has none; use --transport vtest");

   g_autofree char *wrapped = g_strconcat("virglprof", driver ? ":" : NULL, driver, NULL);
   vprof_env_set(&session->env, "GALLIUM_DRIVER", bare ? driver : wrapped);
   vprof_env_set(&session->env, "LIBGL_ALWAYS_SOFTWARE", driver ? "1" : NULL);
   return true;
}

static void
set_output(struct vprof_session *session, bool bare)
{
   g_autoptr(GString) pattern =
      g_string_new(session->transport == VPROF_TRANSPORT_QEMU ? session->folder : session->parts);

   g_string_replace(pattern, "%", "%%", 0);
   g_string_append(pattern, "/guest-%p.vprof");
   vprof_env_set(&session->env, "VIRGLPROF_OUTPUT", bare ? NULL : pattern->str);
}

static bool
use_guest_mesa(struct vprof_session *session, GError **error)
{
   vprof_env_use_guest_mesa(&session->env);
   if (!vprof_loader_log_start(session->folder, &session->env, error))
      return false;
   if (vprof_install_has_users_mesa() || g_getenv("DRIRC_CONFIGDIR"))
      return true;
   vprof_env_set(&session->env, "DRIRC_CONFIGDIR", session->folder);
   return vprof_drirc_gather(session->folder, error);
}

bool
vprof_session_start(struct vprof_session *session, const struct vprof_session_plan *plan,
                    GError **error)
{
   enum vprof_transport transport = plan->transport;
   const char *display = g_getenv("DISPLAY");

   *session = (struct vprof_session){
      .claim = -1,
      .host_cpu_ns = VPROF_NONE,
      .env = g_get_environ(),
      .older_parts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
   };
   if (transport == VPROF_TRANSPORT_AUTO)
      transport = vprof_is_virgl_guest() ? VPROF_TRANSPORT_DEVICE : VPROF_TRANSPORT_VTEST;
   session->transport = transport;

   vprof_children_begin();
   if (!vprof_install_check(error) || !set_driver(session, transport, plan->bare, error) ||
       !make_folder(session, error) || !prepare_parts(session, plan->parts, error) ||
       !use_guest_mesa(session, error))
      return false;
   set_output(session, plan->bare);

   if (transport == VPROF_TRANSPORT_QEMU)
      return start_vm(session, plan, error);
   if (transport == VPROF_TRANSPORT_VTEST && !start_server(session, plan, error))
      return false;
   if (plan->needs_display && (!display || !*display) && transport != VPROF_TRANSPORT_DEVICE)
      return vprof_display_start(session->folder, &session->env, &session->display, error);
   return true;
}

int
vprof_session_run(struct vprof_session *session, char **command, char **env, GError **error)
{
   return session->transport == VPROF_TRANSPORT_QEMU
             ? vprof_vm_run(&session->vm, command, env, error)
             : vprof_program_run(command, env, NULL, error);
}

int
vprof_session_supervise(struct vprof_session *session, char **command, bool quiet, GError **error)
{
   if (session->transport != VPROF_TRANSPORT_QEMU)
      return vprof_supervise(
         &(struct vprof_supervision){command, session->env, session->parts, quiet, false}, error);

   g_autoptr(GStrvBuilder) words = g_strv_builder_new();
   g_autofree char *supervisor = vprof_install_path("vm/supervise");
   g_strv_builder_add_many(words, supervisor, session->folder, quiet ? "quiet" : "verbose", NULL);
   g_strv_builder_addv(words, (const char **)command);

   g_auto(GStrv) supervised = g_strv_builder_end(words);
   return vprof_vm_run(&session->vm, supervised, session->env, error);
}

void
vprof_session_abort(struct vprof_session *session)
{
   vprof_helper_stop(session->server, 0);
   session->server = 0;
   vprof_session_stop(session);
}

static bool
move_to_parts(const struct vprof_session *session, const char *from, const char *name)
{
   g_autoptr(GMappedFile) bytes = g_mapped_file_new(from, false, NULL);
   g_autofree char *to = g_build_filename(session->parts, name, NULL);
   int fd = -1;

   /* A VM's process ids are the same each time. */
   for (unsigned number = 2;
        bytes && (fd = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) < 0 &&
        errno == EEXIST;
        number++) {
      g_free(to);
      to =
         g_strdup_printf("%s/%.*s-%u.vprof", session->parts, (int)strcspn(name, "."), name, number);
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
collect_parts(struct vprof_session *session)
{
   g_auto(GStrv) paths = vprof_captures_in(session->folder);

   for (char **path = paths; *path && strcmp(session->parts, session->folder) != 0; path++) {
      g_autofree char *name = g_path_get_basename(*path);

      if (!move_to_parts(session, *path, name)) {
         vprof_say("cannot write to %s, so the guest's part stays in %s", session->parts, *path);
         session->keep_folder = true;
      }
   }
}

void
vprof_session_stop(struct vprof_session *session)
{
   uint64_t before_ns = vprof_load_now().children_cpu_ns;

   if (!vprof_server_stop(session->server, GRACE_NS, &session->host_crash))
      vprof_say("the host was still serving a process; its connection was ended");
   if (session->server)
      session->host_cpu_ns = vprof_load_now().children_cpu_ns - before_ns;
   vprof_helper_stop(session->display, GRACE_NS);

   bool had_vm = session->vm.qemu;
   vprof_vm_stop(&session->vm);
   if (had_vm)
      collect_parts(session);
   session->server = session->display = 0;
}

void
vprof_session_explain(const struct vprof_session *session, bool failed)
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
      vprof_say("the host said: %s", tail);
}

char **
vprof_session_captures(const struct vprof_session *session)
{
   g_auto(GStrv) all = session->parts ? vprof_captures_in(session->parts) : NULL;
   g_autoptr(GStrvBuilder) paths = g_strv_builder_new();

   for (char **path = all; path && *path; path++) {
      g_autofree char *name = g_path_get_basename(*path);

      if ((g_str_has_prefix(name, "guest-") || g_str_has_prefix(name, "host-")) &&
          !g_hash_table_contains(session->older_parts, name))
         g_strv_builder_add(paths, *path);
   }
   return g_strv_builder_end(paths);
}

void
vprof_session_finish(struct vprof_session *session)
{
   vprof_session_stop(session);

   g_autoptr(GDir) listing = session->folder ? g_dir_open(session->folder, 0, NULL) : NULL;
   for (const char *name; listing && (name = g_dir_read_name(listing));) {
      g_autofree char *path = g_build_filename(session->folder, name, NULL);
      if (!session->keep_folder || !g_str_has_suffix(name, ".vprof"))
         unlink(path);
   }
   if (session->folder)
      rmdir(session->folder);
   if (session->claim >= 0)
      close(session->claim);

   g_hash_table_unref(session->older_parts);
   g_strfreev(session->env);
   g_free(session->server_log);
   g_free(session->parts);
   g_free(session->folder);
}
