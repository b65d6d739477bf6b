/* SPDX-License-Identifier: MIT */

#include "install.h"

#include <errno.h>
#include <glob.h>
#include <unistd.h>

#include "common/base/vprof_tasks.h"
#include "run/audit/audit.h"
#include "util/files.h"
#include "util/intern.h"
#include "util/text.h"

static const char *const required[] = {
   "guest/libGLX_mesa.so.0",
   "guest/libEGL_mesa.so.0",
   "guest/egl_vendor.json",
   "host/virgl_test_server",
   "host/virgl_render_server",
   "host/libvirglrenderer.so.1",
   "audit.so",
   "timer.so",
};

/* A side's libraries are ours, unless a variable names folders of the user's own build. */
static const struct installed_side {
   const char *folder, *variable, *library;
   const char *mark; /* text that only a build with the module has */
} guest = {"guest", "VIRGLPROF_MESA", "libgallium*.so", "VIRGLPROF_OUTPUT"},
  host = {"host", "VIRGLPROF_VIRGLRENDERER", "libvirglrenderer.so.1", "VIRGLPROF_HOST_OUTPUT"};

const char *
vprof_install_path(const char *relative)
{
   g_autofree char *command = g_file_read_link("/proc/self/exe", NULL);
   g_autofree char *bin = g_path_get_dirname(command ? command : ".");
   g_autofree char *prefix = g_path_get_dirname(bin);
   g_autofree char *path = g_build_filename(prefix, "lib", "virglprof", relative, NULL);

   return vprof_intern_string(path);
}

static bool
is_users(const struct installed_side *side)
{
   const char *value = g_getenv(side->variable);

   return value && *value;
}

/* Absolute, since the program may change its folder. */
static char **
folders_of(const struct installed_side *side)
{
   const char *ours = vprof_install_path(side->folder);
   char **folders = g_strsplit(is_users(side) ? g_getenv(side->variable) : ours, ":", -1);

   for (char **folder = folders; *folder; folder++) {
      g_autofree char *given = *folder;
      *folder = g_canonicalize_filename(given, NULL);
   }
   return folders;
}

static bool
has_text(GMappedFile *file, const char *text)
{
   return file && g_mapped_file_get_length(file) &&
          memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), text,
                 strlen(text));
}

static bool
check_users_build(const struct installed_side *side, GError **error)
{
   g_auto(GStrv) folders = is_users(side) ? folders_of(side) : NULL;

   for (char **folder = folders; folder && *folder; folder++) {
      g_autofree char *path = vprof_file_in(*folder, side->library);
      g_autoptr(GMappedFile) file = vprof_file_map(path);

      if (!file)
         return vprof_fail(error,
                           "%s names %s, which has no %s; give the libdir of an installation",
                           side->variable, *folder, side->library);
      if (!has_text(file, side->mark))
         return vprof_fail(error, "%s, in %s, was built without -Dvirglprof=true", path,
                           side->variable);
   }
   return true;
}

char *
vprof_install_renderer(void)
{
   g_auto(GStrv) folders = folders_of(&host);

   return g_build_filename(folders[0], host.library, NULL);
}

static bool
has_folder(const struct installed_side *side)
{
   return g_file_test(vprof_install_path(side->folder), G_FILE_TEST_IS_DIR);
}

/* Where both are missing it is no package, but a broken installation. */
static bool
is_left_out(const struct installed_side *side)
{
   return !has_folder(side) && has_folder(side == &guest ? &host : &guest);
}

unsigned
vprof_install_sides(void)
{
   return (is_left_out(&guest) ? 0 : VPROF_INSTALL_GUEST) |
          (is_left_out(&host) && !is_users(&host) ? 0 : VPROF_INSTALL_HOST);
}

static bool
fail_for_other_package(const struct installed_side *side, GError **error)
{
   return vprof_fail(error,
                     "this needs the %s's side, and %s is from the %s's package. Install "
                     "virglprof, or unpack the tarballs of both sides into one folder",
                     side->folder, vprof_install_path(NULL),
                     (side == &guest ? host : guest).folder);
}

bool
vprof_install_check(unsigned sides, GError **error)
{
   unsigned lacked = sides & ~vprof_install_sides();

   if (lacked)
      return fail_for_other_package(lacked & VPROF_INSTALL_GUEST ? &guest : &host, error);

   for (unsigned i = 0; i < G_N_ELEMENTS(required); i++) {
      const char *path = vprof_install_path(required[i]);

      if ((g_str_has_prefix(required[i], guest.folder) && is_left_out(&guest)) ||
          (g_str_has_prefix(required[i], host.folder) && is_left_out(&host)))
         continue;
      if (!g_file_test(path, G_FILE_TEST_EXISTS))
         return vprof_fail(error,
                           "%s is missing; build or install virglprof again, and link to its "
                           "bin/virglprof instead of copying it",
                           path);
      if (strpbrk(path, ":;"))
         return vprof_fail(
            error,
            "the loader cannot be pointed at %s, which has a ':' or ';' in it; move virglprof",
            path);
   }
   return check_users_build(&guest, error) && check_users_build(&host, error);
}

char *
vprof_install_vtest_server(void)
{
   return is_left_out(&host) ? g_find_program_in_path("virgl_test_server")
                             : g_strdup(vprof_install_path("host/virgl_test_server"));
}

bool
vprof_install_has_llvmpipe(void)
{
   g_auto(GStrv) folders = folders_of(&guest);
   g_autofree char *path = vprof_file_in(folders[0], guest.library);
   g_autoptr(GMappedFile) file = vprof_file_map(path);

   return has_text(file, "LP_NUM_THREADS");
}

char **
vprof_libraries_of(const char *path, char **env)
{
   g_autofree char *output = NULL;
   g_autoptr(GRegex) line =
      g_regex_new("^\\t(\\S+) => (.+?)(?: \\(0x.*)?$", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);

   g_spawn_sync(NULL, (char *[]){"ldd", (char *)path, NULL}, env,
                G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output, NULL, NULL,
                NULL);
   g_autofree char *pairs = g_regex_replace(line, output ? output : "", -1, 0, "\\1=\\2", 0, NULL);
   return g_strsplit(pairs ? pairs : "", "\n", -1);
}

static void
add_missing(GPtrArray *missing, const char *folder, const char *pattern, char **env)
{
   g_autofree char *path = vprof_file_in(folder, pattern);
   g_auto(GStrv) libraries = path ? vprof_libraries_of(path, env) : NULL;

   for (char **library = libraries; library && *library; library++) {
      g_autofree char *name = g_strndup(*library, strcspn(*library, "="));

      if (g_str_has_suffix(*library, "=not found") &&
          !g_ptr_array_find_with_equal_func(missing, name, g_str_equal, NULL))
         g_ptr_array_add(missing, g_steal_pointer(&name));
   }
}

char *
vprof_install_missing_libraries(void)
{
   g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
   g_auto(GStrv) folders = folders_of(&guest);
   g_auto(GStrv) env = g_get_environ();

   vprof_env_use_guest_mesa(&env);
   add_missing(missing, folders[0], "libGLX_mesa.so.0", env);
   add_missing(missing, folders[0], "libEGL_mesa.so.0", env);
   return vprof_text_list(missing);
}

char *
vprof_install_missing_host_libraries(void)
{
   g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
   g_auto(GStrv) folders = folders_of(&host);
   g_auto(GStrv) env = vprof_env_for_host();

   add_missing(missing, folders[0], host.library, env);
   return vprof_text_list(missing);
}

char *
vprof_install_load_failure(char **env, const char *search_path)
{
   g_auto(GStrv) folders = folders_of(&guest);
   g_autofree char *library = vprof_file_in(folders[0], guest.library);
   g_auto(GStrv) theirs =
      g_environ_setenv(g_strdupv(env), "LD_LIBRARY_PATH", search_path ? search_path : "", true);
   const char *probe = vprof_install_path("probe");
   g_autofree char *said = NULL;

   /* As ldd does, but that is a script, whose shell the search path might break too. */
   vprof_env_set(&theirs, "LD_TRACE_LOADED_OBJECTS", "1");
   vprof_env_set(&theirs, "LD_WARN", "1");
   vprof_env_set(&theirs, "LD_BIND_NOW", "1");
   vprof_env_set(&theirs, "LD_PRELOAD", library ? basename(library) : NULL);
   if (!g_spawn_sync(NULL, (char *[]){(char *)probe, NULL}, theirs, G_SPAWN_STDOUT_TO_DEV_NULL,
                     NULL, NULL, NULL, &said, NULL, NULL) ||
       !*said)
      return NULL;

   const char *line = g_str_has_prefix(said, probe) ? said + strlen(probe) + strlen(": ") : said;
   return g_strndup(line, strcspn(line, "\n"));
}

void
vprof_env_set(char ***env, const char *name, const char *value)
{
   *env = value ? g_environ_setenv(*env, name, value, true) : g_environ_unsetenv(*env, name);
}

void
vprof_env_set_all(char ***env, char **settings)
{
   for (; settings && *settings; settings++) {
      g_auto(GStrv) halves = g_strsplit(*settings, "=", 2);
      vprof_env_set(env, halves[0], halves[1]);
   }
}

void
vprof_env_set_option(char ***env, enum vprof_option_id id, const char *value)
{
   vprof_env_set(env, vprof_options[id].variable, value);
}

void
vprof_env_set_options(char ***env, const struct vprof_option_value options[VPROF_OPTION_COUNT])
{
   for (enum vprof_option_id id = 0; id < VPROF_OPTION_COUNT; id++) {
      if (options[id].text && vprof_options[id].variable)
         vprof_env_set_option(env, id, options[id].text);
   }
}

static void
prepend_library_folders(char ***env, const struct installed_side *side)
{
   const char *old = g_environ_getenv(*env, "LD_LIBRARY_PATH");
   g_auto(GStrv) folders = folders_of(side);
   g_autofree char *ours = g_strjoinv(":", folders);
   g_autofree char *joined = g_strconcat(ours, old && *old ? ":" : NULL, old, NULL);

   vprof_env_set(env, "LD_LIBRARY_PATH", joined);
}

/* Several folders are for programs of several word sizes, which one audit library cannot serve. */
static void
use_audit_library(char ***env)
{
   static const char *const patterns[] = {"libGLX_mesa.so.0", "libEGL_mesa.so.0", "libgbm.so.1",
                                          "libgallium*.so"};
   g_auto(GStrv) folders = folders_of(&guest);
   g_autoptr(GString) libraries = g_string_new(NULL);
   const char *audit = vprof_install_path("audit.so");
   const char *others = g_environ_getenv(*env, "LD_AUDIT");

   if (folders[1])
      return;
   for (unsigned i = 0; i < G_N_ELEMENTS(patterns); i++) {
      g_autofree char *path = vprof_file_in(folders[0], patterns[i]);

      if (path)
         g_string_append_printf(libraries, "%s%s", libraries->len ? ":" : "", path);
   }
   vprof_env_set(env, VPROF_AUDIT_LIBRARIES, libraries->str);

   g_autofree char *all = g_strconcat(audit, others && *others ? ":" : NULL, others, NULL);
   if (!others || !strstr(others, audit))
      vprof_env_set(env, "LD_AUDIT", all);
}

void
vprof_env_use_guest_mesa(char ***env)
{
   prepend_library_folders(env, &guest);
   use_audit_library(env);
   vprof_env_set(env, "__EGL_VENDOR_LIBRARY_FILENAMES",
                 vprof_install_path("guest/egl_vendor.json"));
   /* The user's build knows where it has this. */
   if (!is_users(&guest))
      vprof_env_set(env, "GBM_BACKENDS_PATH", vprof_install_path("guest/gbm"));
   vprof_env_set(env, "__GLX_VENDOR_LIBRARY_NAME", "mesa");
   vprof_env_set(env, "MESA_LOADER_DRIVER_OVERRIDE", NULL);
   vprof_env_set(env, "LIBGL_ALWAYS_INDIRECT", NULL);
}

/* Our Mesa must read the settings that the system's does, so that the program is the same on both.
 * It looks under its own prefix, or else in one folder alone. So they are linked into one, in
 * order. The user's build knows where its settings are.
 */
bool
vprof_env_use_drirc(char ***env, const char *folder, GError **error)
{
   const char *ours = vprof_install_path("guest/drirc.d/00-mesa-defaults.conf");
   glob_t system = {0};
   bool linked = true;

   if (is_users(&guest) || g_getenv("DRIRC_CONFIGDIR"))
      return true;

   vprof_env_set(env, "DRIRC_CONFIGDIR", folder);
   glob("/usr/share/drirc.d/*.conf", 0, NULL, &system);
   glob("/etc/drirc", GLOB_APPEND, NULL, &system);
   for (size_t i = 0; linked && i <= system.gl_pathc; i++) {
      g_autofree char *link = g_strdup_printf("%s/drirc-%04zu.conf", folder, i);

      linked = !symlink(i ? system.gl_pathv[i - 1] : ours, link) ||
               vprof_fail(error, "cannot write %s: %s", link, g_strerror(errno));
   }
   globfree(&system);
   return linked;
}

void
vprof_env_trust_filters(char ***env, unsigned more)
{
   unsigned own = vprof_task_filters(getpid(), gettid());
   g_autofree char *count = g_strdup_printf("%u", own + more);

   if (own != UINT_MAX && own + more)
      *env =
         g_environ_setenv(*env, vprof_options[VPROF_OPTION_SAMPLE_FILTERS].variable, count, false);
}

void
vprof_env_strip_guest(char ***env)
{
   const char *driver = g_environ_getenv(*env, "GALLIUM_DRIVER");

   /* Any other driver is the user's choice of the host's GL. */
   if (driver && (g_str_has_prefix(driver, "virglprof") || !strcmp(driver, "virpipe")))
      vprof_env_set(env, "GALLIUM_DRIVER", NULL);
   vprof_env_set(env, "GALLIUM_HUD", NULL);
   vprof_env_set(env, "GALLIUM_TRACE", NULL);
   vprof_env_set_option(env, VPROF_OPTION_OUTPUT, NULL);
   vprof_env_set(env, VPROF_AUDIT_LIBRARIES, NULL);
   vprof_env_set(env, VPROF_AUDIT_LOG, NULL);
}

char **
vprof_env_for_host(void)
{
   char **env = g_get_environ();

   vprof_env_strip_guest(&env);
   prepend_library_folders(&env, &host);
   return env;
}

bool
vprof_is_virgl_guest(void)
{
   g_auto(GStrv) devices = vprof_files_in("/sys/bus/virtio/drivers/virtio_gpu", "virtio*");

   for (char **device = devices; *device; device++) {
      g_autofree char *path = g_build_filename(*device, "features", NULL);
      g_autofree char *features = vprof_file_text(path);

      /* One digit a feature; the first is VIRTIO_GPU_F_VIRGL. */
      if (features && features[0] == '1')
         return true;
   }
   return false;
}
