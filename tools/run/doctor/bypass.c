/* SPDX-License-Identifier: MIT */

#include "bypass.h"

#include "run/system/install.h"
#include "util/files.h"

/* Returns "NAME=value" if the variable is set, and contains the text if there is one. */
static char *
variable(const char *name, const char *text)
{
   const char *value = g_getenv(name);

   return value && *value && (!text || strstr(value, text)) ? g_strdup_printf("%s=%s", name, value)
                                                            : NULL;
}

static char *
first_variable(const char *const *names, const char *text)
{
   char *found = NULL;

   for (; *names && !found; names++)
      found = variable(*names, text);
   return found;
}

static char *
existing(const char *folder, const char *name)
{
   g_autofree char *path = g_build_filename(folder, name, NULL);

   return g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
}

static char *
other_vendor_in(const char *folder)
{
   g_auto(GStrv) paths = vprof_files_in(folder, "*");
   char **path = paths;

   while (*path && strstr(*path, "mesa"))
      path++;
   return g_strdup(*path);
}

static char *
find_other_vendor(void)
{
   static const char *const choosers[] = {"__GLX_VENDOR_LIBRARY_NAME",
                                          "__EGL_VENDOR_LIBRARY_FILENAMES"};
   char *found = variable("__NV_PRIME_RENDER_OFFLOAD", "1");

   for (unsigned i = 0; i < G_N_ELEMENTS(choosers) && !found; i++) {
      const char *value = g_getenv(choosers[i]);
      if (value && !strstr(value, "mesa") && !strstr(value, "virglprof"))
         found = variable(choosers[i], NULL);
   }
   found = found ? found : other_vendor_in("/usr/share/glvnd/egl_vendor.d");
   return found ? found : other_vendor_in("/etc/glvnd/egl_vendor.d");
}

static char *
find_private_gl(void)
{
   const char *search_path = g_getenv("LD_LIBRARY_PATH");
   g_auto(GStrv) folders = g_strsplit(search_path ? search_path : "", ":", -1);
   char *found = variable("LD_PRELOAD", "libGL");

   found = found ? found : variable("LD_PRELOAD", "libEGL");
   for (char **folder = folders; *folder && !found; folder++) {
      /* glvnd's libGL only dispatches, and is what we rely on. */
      g_autofree char *dispatch = existing(*folder, "libGLdispatch.so.0");
      found = dispatch ? NULL : existing(*folder, "libGL.so.1");
      found = dispatch || found ? found : existing(*folder, "libEGL.so.1");
   }
   return found;
}

static char *
find_indirect(void)
{
   return variable("LIBGL_ALWAYS_INDIRECT", NULL);
}

static char *
find_zink(void)
{
   return first_variable((const char *[]){"MESA_LOADER_DRIVER_OVERRIDE", "GALLIUM_DRIVER", NULL},
                         "zink");
}

static char *
find_venus(void)
{
   char *found =
      first_variable((const char *[]){"VK_ICD_FILENAMES", "VK_DRIVER_FILES", NULL}, "virtio");

   found = found ? found : variable("VN_DEBUG", NULL);
   return found || !vprof_is_virgl_guest() ? found
                                           : vprof_file_in("/usr/share/vulkan/icd.d", "*virtio*");
}

static char *
find_flatpak(void)
{
   char *found = variable("FLATPAK_ID", NULL);

   found = found ? found : existing("/", ".flatpak-info");
   return found ? found : g_find_program_in_path("flatpak");
}

static char *
find_steam(void)
{
   char *found = first_variable(
      (const char *[]){"STEAM_RUNTIME", "PRESSURE_VESSEL_RUNTIME", "STEAM_COMPAT_DATA_PATH", NULL},
      NULL);

   found = found ? found : existing("/run", "pressure-vessel");
   return found ? found : existing(g_get_home_dir(), ".steam");
}

const struct vprof_bypass vprof_bypasses[] = {
   {"another vendor's GL", find_other_vendor, "A program that gets that GL never loads Mesa.",
    "'virglprof run' selects Mesa; without it, set __GLX_VENDOR_LIBRARY_NAME and "
    "__EGL_VENDOR_LIBRARY_FILENAMES."},
   {"a private libGL", find_private_gl,
    "It is loaded in place of the one that can be pointed at our Mesa.",
    "Take it out of LD_PRELOAD or LD_LIBRARY_PATH."},
   {"indirect GLX", find_indirect, "The X server then does the drawing.",
    "Unset it; 'virglprof run' does."},
   {"zink", find_zink, "zink turns GL into Vulkan, which does not go through VirGL.",
    "Unset it; 'virglprof run' does so for the program."},
   {"Venus", find_venus, "Vulkan programs, and GL on zink, use Venus, which is not profiled.",
    "Choose the program's OpenGL renderer."},
   {"Flatpak", find_flatpak, "A Flatpak program uses its runtime's own Mesa.",
    "Profile a build that runs outside Flatpak, or an apitrace of it."},
   {"Steam's runtime", find_steam,
    "Its container chooses its own GL libraries and hides our socket.",
    "Start the game's executable directly, or profile an apitrace of it."},
   {0},
};
