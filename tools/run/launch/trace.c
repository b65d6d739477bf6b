/* SPDX-License-Identifier: MIT */

#include "trace.h"

#include <errno.h>

/* The first calls show which window system the program used. */
#define CALLS_SAMPLED "--calls=0-50"

static bool
check_file(const char *subcommand, const char *path, GError **error)
{
   g_autofree char *program = g_find_program_in_path(path);

   if (program && !g_str_has_suffix(path, ".trace"))
      return vprof_fail(error, "'%s' is a program; put -- in front of it: virglprof %s -- %s", path,
                        subcommand, path);
   if (!g_file_test(path, G_FILE_TEST_EXISTS))
      return vprof_fail(
         error, "there is no trace named %s; to run a program, put -- in front of it", path);
   return g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
          vprof_fail(error, "%s is not an apitrace file", path);
}

char **
vprof_trace_command(const char *subcommand, const char *path, bool markers, GError **error)
{
   /* So that a name beginning with a dash is not taken for an option. */
   g_autofree char *file = g_strconcat(path[0] == '-' ? "./" : "", path, NULL);
   char *dump[] = {"apitrace", "dump", "--verbose", "--color=never", CALLS_SAMPLED, file, NULL};
   g_autofree char *calls = NULL;

   if (!check_file(subcommand, path, error))
      return NULL;
   if (!g_spawn_sync(NULL, dump, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                     &calls, NULL, NULL, NULL)) {
      vprof_fail(error, "replaying a trace needs apitrace, which was not found (Debian: apitrace)");
      return NULL;
   }
   if (!g_regex_match_simple("^[0-9]+ ", calls, G_REGEX_MULTILINE | G_REGEX_RAW, 0)) {
      vprof_fail(error, "%s is not an apitrace file, or holds no calls%s", path,
                 g_str_has_suffix(path, ".vprof") ? "; a capture is read with 'virglprof report'"
                                                  : "");
      return NULL;
   }

   bool egl =
      g_regex_match_simple("^[0-9]+ (@[0-9]+ )?egl", calls, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
   char *replayer = egl ? "eglretrace" : "glretrace";
   return g_strdupv(markers ? (char *[]){replayer, "--benchmark", "--markers", file, NULL}
                            : (char *[]){replayer, "--benchmark", file, NULL});
}
