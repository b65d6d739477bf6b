/* SPDX-License-Identifier: MIT */

#include "loader_log.h"

#include "run/audit/audit.h"
#include "run/system/install.h"
#include "util/files.h"

bool
vprof_loader_log_start(const char *folder, char ***env, GError **error)
{
   g_autofree char *path = g_build_filename(folder, "loader.log", NULL);

   vprof_env_set(env, VPROF_AUDIT_LOG, path);
   return g_file_set_contents_full(path, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

/* The path of the last library loaded whose name matches the first pattern and not the second. */
static const char *
find_loaded(char **lines, const char *pattern, const char *but)
{
   const char *found = NULL;

   for (; *lines; lines++) {
      g_autofree char *name = g_path_get_basename(*lines);

      if (g_str_has_prefix(*lines, VPROF_AUDIT_LOADED "=") &&
          g_pattern_match_simple(pattern, name) && !g_pattern_match_simple(but, name))
         found = *lines + strlen(VPROF_AUDIT_LOADED "=");
   }
   return found;
}

/* The log has variables only where a process went looking for our Mesa. */
static char *
explain_with_ours(char **lines, char **env)
{
   static const char *const needed[] = {"GALLIUM_DRIVER", "VIRGLPROF_OUTPUT"};
   g_autofree char *failure =
      vprof_install_load_failure(env, g_environ_getenv(lines, "LD_LIBRARY_PATH"));

   if (failure)
      return g_strdup_printf(
         "cannot load virglprof's Mesa with the LD_LIBRARY_PATH that it has: %s", failure);

   for (unsigned i = 0; i < G_N_ELEMENTS(needed); i++) {
      const char *value = g_environ_getenv(lines, needed[i]);

      if (value && g_strcmp0(value, g_environ_getenv(env, needed[i])))
         return g_strdup_printf(
            "%s %s%s%s, which virglprof needs as it set it; take that out of its "
            "start script",
            *value ? "sets" : "unsets", needed[i], *value ? "=" : "", value);
   }
   return NULL;
}

static char *
explain_without_ours(char **lines)
{
   const char *vendor = find_loaded(lines, "lib*GL*_*.so*", "libGLESv1_CM.*");
   const char *own = find_loaded(lines, "libGL.so*", "");
   const char *other = find_loaded(lines, "libOSMesa.so*", "");

   own = own ? own : find_loaded(lines, "libEGL.so*", "");
   other = other ? other : find_loaded(lines, "libvulkan.so*", "");
   if (vendor)
      return g_strdup_printf("chose another GL, %s, which bypasses virglprof's Mesa", vendor);
   if (own && !find_loaded(lines, "libGLdispatch.so*", ""))
      return g_strdup_printf("brings its own GL, %s, which bypasses virglprof's Mesa; move that "
                             "file away to use the system's",
                             own);
   return other
             ? g_strdup_printf("loaded %s and no GL driver; that does not go through VirGL", other)
             : NULL;
}

char *
vprof_loader_log_explain(char **env)
{
   g_auto(GStrv) lines = vprof_file_lines(g_environ_getenv(env, VPROF_AUDIT_LOG));

   return g_environ_getenv(lines, "GALLIUM_DRIVER") ? explain_with_ours(lines, env)
                                                    : explain_without_ours(lines);
}
