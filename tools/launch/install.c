/* SPDX-License-Identifier: MIT */

#include "install.h"

#include <stdlib.h>

static const char *const required[] = {
   "guest/libGLX_mesa.so.0", "guest/libEGL_mesa.so.0",     "guest/egl_vendor.json",
   "host/virgl_test_server", "host/libvirglrenderer.so.1",
};

char *
vprof_install_path(const char *relative)
{
   g_autofree char *command = g_file_read_link("/proc/self/exe", NULL);
   g_autofree char *bin = g_path_get_dirname(command ? command : ".");
   g_autofree char *prefix = g_path_get_dirname(bin);

   return g_build_filename(prefix, "lib", "virglprof", relative, NULL);
}

bool
vprof_install_check(GError **error)
{
   for (unsigned i = 0; i < G_N_ELEMENTS(required); i++) {
      g_autofree char *path = vprof_install_path(required[i]);

      if (!g_file_test(path, G_FILE_TEST_EXISTS))
         return vprof_fail(error,
                           "%s is missing; run './dev build', and link to build/bin/virglprof "
                           "instead of copying it",
                           path);
      if (strpbrk(path, ":;"))
         return vprof_fail(
            error,
            "the loader cannot be pointed at %s, which has a ':' or ';' in it; move virglprof",
            path);
   }
   return true;
}

void
vprof_env_set(char ***env, const char *name, const char *value)
{
   *env = value ? g_environ_setenv(*env, name, value, true) : g_environ_unsetenv(*env, name);
}

static void
set_install_path(char ***env, const char *name, const char *relative)
{
   g_autofree char *path = vprof_install_path(relative);

   vprof_env_set(env, name, path);
}

static void
prepend_library_folder(char ***env, const char *relative)
{
   const char *old = g_environ_getenv(*env, "LD_LIBRARY_PATH");
   g_autofree char *folder = vprof_install_path(relative);
   g_autofree char *joined = g_strconcat(folder, old && *old ? ":" : NULL, old, NULL);

   vprof_env_set(env, "LD_LIBRARY_PATH", joined);
}

void
vprof_env_use_guest_mesa(char ***env)
{
   prepend_library_folder(env, "guest");
   set_install_path(env, "__EGL_VENDOR_LIBRARY_FILENAMES", "guest/egl_vendor.json");
   set_install_path(env, "GBM_BACKENDS_PATH", "guest/gbm");
   if (!g_environ_getenv(*env, "DRIRC_CONFIGDIR"))
      set_install_path(env, "DRIRC_CONFIGDIR", "guest/drirc.d");
   vprof_env_set(env, "__GLX_VENDOR_LIBRARY_NAME", "mesa");
   vprof_env_set(env, "MESA_LOADER_DRIVER_OVERRIDE", NULL);
   vprof_env_set(env, "LIBGL_ALWAYS_INDIRECT", NULL);
}

void
vprof_env_use_host_renderer(char ***env)
{
   prepend_library_folder(env, "host");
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
   vprof_env_set(env, "VIRGLPROF_OUTPUT", NULL);
}

bool
vprof_is_virgl_guest(void)
{
   const char *devices = "/sys/bus/virtio/drivers/virtio_gpu";
   g_autoptr(GDir) folder = g_dir_open(devices, 0, NULL);

   for (const char *name; folder && (name = g_dir_read_name(folder));) {
      g_autofree char *path = g_build_filename(devices, name, "features", NULL);
      g_autofree char *features = NULL;

      /* One digit a feature; the first is VIRTIO_GPU_F_VIRGL. */
      if (g_str_has_prefix(name, "virtio") && g_file_get_contents(path, &features, NULL, NULL) &&
          features[0] == '1')
         return true;
   }
   return false;
}
