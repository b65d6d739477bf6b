/* SPDX-License-Identifier: MIT */

#include "browser.h"

char *
vprof_page_beside(const char *capture)
{
   size_t stem = strlen(capture) - (g_str_has_suffix(capture, ".vprof") ? strlen(".vprof") : 0);

   while (stem > 1 && capture[stem - 1] == '/')
      stem--;
   return g_strdup_printf("%.*s.html", (int)stem, capture);
}

/* The command has %s where the page goes, or gets it as its last word. */
static bool
start(const char *command, const char *page, GError **error)
{
   g_auto(GStrv) given = NULL;
   g_autoptr(GStrvBuilder) words = g_strv_builder_new();

   if (!g_shell_parse_argv(command, NULL, &given, error))
      return false;
   for (char **word = given; *word; word++) {
      g_autoptr(GString) filled = g_string_new(*word);

      g_string_replace(filled, "%s", page, 1);
      g_strv_builder_add(words, filled->str);
   }
   if (!strstr(command, "%s"))
      g_strv_builder_add(words, page);

   g_auto(GStrv) argv = g_strv_builder_end(words);
   return g_spawn_async(NULL, argv, NULL,
                        G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL |
                           G_SPAWN_STDERR_TO_DEV_NULL,
                        NULL, NULL, NULL, error);
}

bool
vprof_browser_open(const char *path, GError **error)
{
   const char *chosen = g_getenv("BROWSER");
   g_autofree char *whole = g_canonicalize_filename(path, NULL);
   g_auto(GStrv) commands = g_strsplit(chosen && *chosen ? chosen : "xdg-open", ":", -1);

   for (char **command = commands; *command; command++) {
      if (start(*command, whole, command[1] ? NULL : error)) {
         bool is_seen = (chosen && *chosen) || g_getenv("DISPLAY") || g_getenv("WAYLAND_DISPLAY");

         vprof_say("opening %s%s", path,
                   is_seen ? "" : "; there is no display, so you may need to copy it elsewhere");
         return true;
      }
   }
   g_prefix_error(error, "wrote %s, but could not start a browser; BROWSER may name one: ", path);
   return false;
}
