/* SPDX-License-Identifier: MIT */

#include "packages.h"

#include "util/files.h"
#include "util/intern.h"

#define MOST_NAMED 3

/* dpkg-query -S takes ten times as long. A package may list /lib for what is in /usr/lib. */
static bool
lists(const char *list, const char *path)
{
   g_autofree char *line =
      g_strconcat(path + (g_str_has_prefix(path, "/usr/") ? 4 : 0), "\n", NULL);

   for (const char *found = list; (found = strstr(found + 1, line));) {
      if (found[-1] == '\n' || (found - list > 5 && !strncmp(found - 5, "\n/usr", 5)))
         return true;
   }
   return false;
}

/* From a name such as "libfoo1:amd64.list". */
static const char *
debug_package(const char *list)
{
   int length = (int)MIN(strcspn(list, ":"), strlen(list) - strlen(".list"));
   g_autofree char *name =
      g_strdup_printf("%.*s-%s", length, list, g_str_has_prefix(list, "libc6:") ? "dbg" : "dbgsym");

   return vprof_intern(name, strlen(name));
}

void
vprof_packages_find(const GPtrArray *modules)
{
   g_auto(GStrv) paths = modules->len ? vprof_files_in("/var/lib/dpkg/info", "*.list") : NULL;

   for (char **path = paths; path && *path; path++) {
      g_autofree char *list = vprof_file_text(*path);
      const char *name = strrchr(*path, '/') + 1;

      for (unsigned i = 0; list && *list && i < modules->len; i++) {
         struct vprof_module *module = modules->pdata[i];

         if (!module->package && lists(list, module->path))
            module->package = debug_package(name);
      }
   }
}

const char *
vprof_packages_advice(const GPtrArray *modules)
{
   g_autoptr(GString) text = g_string_new("Function names were stripped from ");
   unsigned count = MIN(modules->len, MOST_NAMED);

   for (unsigned i = 0; i < count; i++) {
      const struct vprof_module *module = modules->pdata[i];

      g_string_append_printf(text, "%s%s", !i ? "" : i + 1 < count ? ", " : " and ", module->name);
      if (module->package)
         g_string_append_printf(text, " (%s has them)", module->package);
   }
   g_string_append(text, ". Install the debug files, or record with DEBUGINFOD_URLS set.");
   return count ? vprof_intern_string(text->str) : NULL;
}

void
vprof_modules_add(GPtrArray *modules, struct vprof_module *module)
{
   if (modules && module && !g_ptr_array_find(modules, module, NULL))
      g_ptr_array_add(modules, module);
}
