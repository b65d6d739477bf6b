/* SPDX-License-Identifier: MIT */

#include "check.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "common/base/vprof_renderer_mark.h"
#include "needs.h"
#include "run/system/install.h"
#include "script.h"
#include "util/files.h"
#include "util/text.h"

#define QEMU_MODULE "hw-display-virtio-gpu-gl.so"
/* QEMU has this name only if it was built for a version whose fence callbacks it trusts. */
#define ASYNC_FENCES_MARK    "virtio_gpu_virgl_async_fence_bh"
#define ASYNC_FENCES_VERSION "1.1.2"

#define OWN_BUILD "name a build of your own in VIRGLPROF_VIRGLRENDERER"

static struct vprof_binary *
open_ours(void)
{
   g_autofree char *path = vprof_install_renderer();

   return vprof_binary_open(path);
}

/* The one that this program would get without us. */
static struct vprof_binary *
open_systems(const char *program)
{
   g_autofree char *server = vprof_install_vtest_server();
   g_auto(GStrv) libraries = vprof_libraries_of(program ? program : server, NULL);

   return vprof_binary_open(g_environ_getenv(libraries, VPROF_RENDERER_SONAME));
}

char *
vprof_compare_with_system(char **path)
{
   g_autoptr(vprof_binary) ours = open_ours();
   g_autoptr(vprof_binary) system = open_systems(NULL);
   g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);

   *path = system ? g_strdup(system->path) : NULL;
   if (!ours || !system)
      return NULL;

   vprof_add_missing_functions(missing, system->exports, ours);
   uint32_t lacked = vprof_features_of(system) & ~vprof_features_of(ours);
   for (unsigned i = VPROF_FEATURE_COUNT; i--;) {
      if (lacked & 1u << i)
         g_ptr_array_insert(missing, 0, g_strdup(vprof_features[i].name));
   }
   return vprof_text_list(missing);
}

/* QEMU looks in a folder that is fixed relative to its own. These are the distributions'. */
static char *
find_qemu_module(const struct vprof_vmm *vmm)
{
   static const char *const places[] = {".", "../lib/*/qemu", "../lib64/qemu", "../lib/qemu",
                                        "../lib64/qemu-kvm"};
   const char *named = g_environ_getenv(vmm->env, "QEMU_MODULE_DIR");
   g_autofree char *module = named ? g_build_filename(named, QEMU_MODULE, NULL) : NULL;

   if (module && g_file_test(module, G_FILE_TEST_EXISTS))
      return g_canonicalize_filename(module, NULL);

   g_autofree char *folder = g_path_get_dirname(vmm->path);
   for (unsigned i = 0; i < G_N_ELEMENTS(places); i++) {
      g_autofree char *pattern = g_build_filename(folder, places[i], QEMU_MODULE, NULL);
      glob_t found;
      char *path = glob(pattern, 0, NULL, &found) ? NULL : realpath(found.gl_pathv[0], NULL);

      globfree(&found);
      if (path)
         return path;
   }
   return NULL;
}

/* The file that has its calls to the renderer, or NULL. */
static struct vprof_binary *
open_caller(const struct vprof_vmm *vmm, const struct vprof_needs *needs)
{
   g_autoptr(vprof_binary) program = vprof_binary_open(vmm->path);

   if (vmm->kind != VPROF_VMM_QEMU ||
       (program && g_hash_table_contains(program->needed, VPROF_RENDERER_SONAME)))
      return g_steal_pointer(&program);

   g_autofree char *module = vmm->path && needs->starts_renderer ? find_qemu_module(vmm) : NULL;
   return vprof_binary_open(module);
}

/* The loader ignores LD_LIBRARY_PATH for a program that gains privileges. */
static bool
gains_privileges(const char *path)
{
   struct stat status;

   return path && !stat(path, &status) &&
          ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
           (status.st_mode & S_ISGID && status.st_gid != getgid()) ||
           (getuid() && getxattr(path, "security.capability", NULL, 0) > 0));
}

static bool
is_first_in(const char *search, const struct vprof_binary *ours)
{
   g_auto(GStrv) folders = g_strsplit(search ? search : "", ":", -1);

   for (char **folder = folders; *folder; folder++) {
      g_autofree char *path = g_build_filename(*folder, VPROF_RENDERER_SONAME, NULL);

      if (g_file_test(path, G_FILE_TEST_EXISTS))
         return vprof_is_same_file(path, ours->path);
   }
   return false;
}

/* Those of the caller, and of a library that it calls the renderer through. */
static char *
missing_functions(const struct vprof_binary *caller, char **libraries,
                  const struct vprof_binary *ours)
{
   g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);

   vprof_add_missing_functions(missing, caller->imports, ours);
   for (; *libraries; libraries++) {
      const char *path = strchr(*libraries, '=');
      g_autoptr(vprof_binary) library = path ? vprof_binary_open(path + 1) : NULL;

      if (library)
         vprof_add_missing_functions(missing, library->imports, ours);
   }
   return vprof_text_list(missing);
}

static char *
check_options(const struct vprof_vmm *vmm, const struct vprof_needs *needs,
              const struct vprof_binary *ours)
{
   uint32_t had = vprof_features_of(ours);

   for (unsigned i = 0; i < VPROF_FEATURE_COUNT; i++) {
      if (needs->options[i] && !(had & 1u << i))
         return g_strdup_printf(
            "%s has %s, which needs %s, and %s was built without. %s. Leave that option out, "
            "or " OWN_BUILD " with %s",
            vmm->name, needs->options[i], vprof_features[i].name, ours->path,
            vmm->kind == VPROF_VMM_CROSVM ? "The guest would lose it, and may fall back to 2D"
                                          : "The guest would lose GL as well",
            vprof_features[i].option);
   }
   return NULL;
}

char *
vprof_check_running(char **argv)
{
   g_auto(GStrv) env = g_get_environ();
   g_autoptr(GPtrArray) vmms = vprof_vmms_in(argv, env);
   g_autoptr(vprof_binary) ours = open_ours();

   if (!vmms->len || !ours)
      return NULL;

   struct vprof_needs needs = vprof_needs_of(vmms->pdata[0]);
   return check_options(vmms->pdata[0], &needs, ours);
}

static char *
check_version(const struct vprof_vmm *vmm, const struct vprof_needs *needs,
              const struct vprof_binary *caller, const struct vprof_binary *ours, char **warning)
{
   const char *version = vprof_binary_find_text(ours, VPROF_RENDERER_MARK);

   if (vmm->kind != VPROF_VMM_QEMU || !vprof_binary_find_text(caller, ASYNC_FENCES_MARK) ||
       (version && strverscmp(version, ASYNC_FENCES_VERSION) >= 0))
      return NULL;

   char *reason = g_strdup_printf(
      "%s was built for virglrenderer " ASYNC_FENCES_VERSION " or later, and %s is %s. On an EGL "
      "display it uses fence callbacks that are faulty in that version. Use -display sdl,gl=on "
      "under X11, or " OWN_BUILD,
      vmm->name, ours->path, version ? version : "older");
   if (needs->egl_display)
      return reason;
   *warning = reason;
   return NULL;
}

/* No option asks for it: the library allocates that way by itself, and crosvm counts on it. */
static char *
check_minigbm(const struct vprof_vmm *vmm, const struct vprof_binary *caller,
              const struct vprof_binary *ours)
{
   g_autoptr(vprof_binary) system =
      vmm->kind == VPROF_VMM_CROSVM ? open_systems(caller ? caller->path : NULL) : NULL;

   if (!system ||
       !(vprof_features_of(system) & ~vprof_features_of(ours) & 1u << VPROF_FEATURE_MINIGBM))
      return NULL;
   return g_strdup_printf("%s shares the guest's buffers through minigbm, which %s has and %s was "
                          "built without. To keep that, " OWN_BUILD " with %s",
                          vmm->name, system->path, ours->path,
                          vprof_features[VPROF_FEATURE_MINIGBM].option);
}

char *
vprof_check_vmm(const struct vprof_vmm *vmm, char **warning)
{
   struct vprof_needs needs = vprof_needs_of(vmm);
   const char *search = g_environ_getenv(vmm->env, "LD_LIBRARY_PATH");
   g_autoptr(vprof_binary) ours = open_ours();
   g_autoptr(vprof_binary) caller = open_caller(vmm, &needs);
   g_auto(GStrv) env = g_get_environ();

   vprof_env_set(&env, "LD_LIBRARY_PATH", search);
   g_auto(GStrv) libraries = caller ? vprof_libraries_of(caller->path, env) : NULL;

   /* One that does not get our library is none the worse for it. */
   *warning = NULL;
   if (!ours || gains_privileges(vmm->path) ||
       !(caller ? vprof_is_same_file(g_environ_getenv(libraries, VPROF_RENDERER_SONAME), ours->path)
                : is_first_in(search, ours)))
      return NULL;

   g_autofree char *absent = vprof_install_missing_host_libraries();
   if (absent)
      return g_strdup_printf("%s needs libraries that this system lacks: %s. Install them",
                             ours->path, absent);

   g_autofree char *functions = caller ? missing_functions(caller, libraries, ours) : NULL;
   if (functions)
      return g_strdup_printf("%s was built for a newer virglrenderer than %s, which lacks %s. It "
                             "would fail on the undefined symbol. Use an older VMM, or " OWN_BUILD,
                             caller->path, ours->path, functions);
   if (!needs.starts_renderer)
      return NULL;

   char *reason = check_options(vmm, &needs, ours);
   if (!reason)
      reason = check_minigbm(vmm, caller, ours);
   return reason || !caller ? reason : check_version(vmm, &needs, caller, ours, warning);
}

/* A script that only asks for the version may start the VM under a condition. */
static bool
is_known(const struct vprof_vmm *vmm)
{
   g_autofree char *words = g_strjoinv(" ", vmm->argv);

   return vmm->kind != VPROF_VMM_OTHER && !strstr(words, VPROF_UNKNOWN) &&
          (!vmm->in_script || vprof_needs_of(vmm).starts_renderer);
}

bool
vprof_check_command(char **command, GError **error)
{
   g_auto(GStrv) env = vprof_env_for_host();
   g_autoptr(GPtrArray) vmms = vprof_vmms_in(command, env);
   bool known = vmms->len;

   for (unsigned i = 0; i < vmms->len; i++) {
      const struct vprof_vmm *vmm = vmms->pdata[i];
      g_autofree char *warning = NULL;
      g_autofree char *reason = vprof_check_vmm(vmm, &warning);

      if (reason)
         return vprof_fail(error,
                           "nothing was started: %s. Without 'virglprof host' the VM runs as ever, "
                           "and 'virglprof run' in it gets the guest's side",
                           reason);
      if (warning)
         vprof_say("%s", warning);
      known &= is_known(vmm);
   }

   g_autofree char *system = NULL;
   g_autofree char *lacked = known ? NULL : vprof_compare_with_system(&system);
   if (lacked)
      vprof_say("cannot tell what '%s' needs of virglrenderer. Ours lacks what %s has: %s",
                command[0], system, lacked);
   return true;
}
