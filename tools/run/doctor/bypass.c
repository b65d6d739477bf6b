/* SPDX-License-Identifier: MIT */

#include "bypass.h"

#include <fnmatch.h>
#include <unistd.h>

#include "run/system/install.h"
#include "util/files.h"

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

   for (unsigned i = 0; i < G_N_ELEMENTS(choosers); i++) {
      const char *value = g_getenv(choosers[i]);
      if (value && *value && !strstr(value, "mesa") && !strstr(value, "virglprof"))
         return g_strdup_printf("%s=%s", choosers[i], value);
   }

   char *found = other_vendor_in("/usr/share/glvnd/egl_vendor.d");
   return found ? found : other_vendor_in("/etc/glvnd/egl_vendor.d");
}

static char *
find_private_gl(void)
{
   const char *search_path = g_getenv("LD_LIBRARY_PATH");
   g_auto(GStrv) folders = g_strsplit(search_path ? search_path : "", ":", -1);
   char *found = NULL;

   for (char **folder = folders; *folder && !found; folder++) {
      /* glvnd's libGL only dispatches, and is what we rely on. */
      g_autofree char *dispatch = existing(*folder, "libGLdispatch.so.0");
      found = dispatch ? NULL : existing(*folder, "libGL.so.1");
      found = dispatch || found ? found : existing(*folder, "libEGL.so.1");
   }
   return found;
}

static char *
find_venus(void)
{
   return vprof_is_virgl_guest() ? vprof_file_in("/usr/share/vulkan/icd.d", "*virtio*") : NULL;
}

static char *
find_flatpak(void)
{
   char *found = existing("/", ".flatpak-info");

   return found ? found : g_find_program_in_path("flatpak");
}

static char *
find_steam(void)
{
   char *found = existing("/run", "pressure-vessel");

   return found ? found : existing(g_get_home_dir(), ".steam");
}

const struct vprof_bypass vprof_bypasses[] = {
   {"another vendor's GL", find_other_vendor, "A program that gets that GL never loads Mesa.",
    "'virglprof run' selects Mesa; without it, set __GLX_VENDOR_LIBRARY_NAME and "
    "__EGL_VENDOR_LIBRARY_FILENAMES.",
    .variables = {"__NV_PRIME_RENDER_OFFLOAD=*1*"}},
   {"a private libGL", find_private_gl,
    "It is loaded in place of the one that can be pointed at our Mesa.",
    "Take it out of LD_PRELOAD or LD_LIBRARY_PATH.",
    .variables = {"LD_PRELOAD=*libGL*", "LD_PRELOAD=*libEGL*"}},
   {"indirect GLX", NULL, "The X server then does the drawing.", "Unset it; 'virglprof run' does.",
    .variables = {"LIBGL_ALWAYS_INDIRECT=?*"}},
   {"zink", NULL, "zink turns GL into Vulkan, which does not go through VirGL.",
    "Unset it; 'virglprof run' does so for the program.",
    .variables = {"MESA_LOADER_DRIVER_OVERRIDE=*zink*", "GALLIUM_DRIVER=*zink*"}},
   {"Venus", find_venus, "Vulkan programs, and GL on zink, use Venus, which is not profiled.",
    "Choose the program's OpenGL renderer.",
    .variables = {"VK_ICD_FILENAMES=*virtio*", "VK_DRIVER_FILES=*virtio*", "VN_DEBUG=?*"}},
   {"Flatpak", find_flatpak, "A Flatpak program uses its runtime's own Mesa.",
    "Profile a build that runs outside Flatpak, or an apitrace of it.",
    .variables = {"FLATPAK_ID=?*"}},
   {"Steam's runtime", find_steam,
    "Its container chooses its own GL libraries and hides our socket.",
    "Start the game's executable directly, or profile an apitrace of it.",
    .variables = {"STEAM_RUNTIME=?*", "PRESSURE_VESSEL_RUNTIME=?*", "STEAM_COMPAT_DATA_PATH=?*"}},
   {0},
};

char *
vprof_bypass_evidence(const struct vprof_bypass *bypass)
{
   for (const char *const *pattern = bypass->variables; *pattern; pattern++) {
      for (char **variable = environ; *variable; variable++) {
         if (!fnmatch(*pattern, *variable, 0))
            return g_strdup(*variable);
      }
   }
   return bypass->find ? bypass->find() : NULL;
}
