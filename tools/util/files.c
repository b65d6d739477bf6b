/* SPDX-License-Identifier: MIT */

#include "files.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "text.h"

char **
vprof_files_in(const char *folder, const char *pattern)
{
   g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
   GPtrArray *paths = g_ptr_array_new();

   for (const char *name; listing && (name = g_dir_read_name(listing));) {
      if (g_pattern_match_simple(pattern, name))
         g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
   }
   g_ptr_array_sort(paths, vprof_text_compare);
   g_ptr_array_add(paths, NULL);
   return (char **)g_ptr_array_free(paths, false);
}

char *
vprof_file_in(const char *folder, const char *pattern)
{
   g_auto(GStrv) paths = vprof_files_in(folder, pattern);

   return g_strdup(paths[0]);
}

GMappedFile *
vprof_file_map(const char *path)
{
   return path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL)
                                                            : NULL;
}

char *
vprof_file_text(const char *path)
{
   char *text = NULL;

   g_file_get_contents(path, &text, NULL, NULL);
   return text;
}

char **
vprof_file_lines(const char *path)
{
   g_autofree char *text = vprof_file_text(path);

   return g_strsplit(text ? text : "", "\n", -1);
}

bool
vprof_is_same_file(const char *a, const char *b)
{
   struct stat x, y;

   return a && !stat(a, &x) && !stat(b, &y) && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

bool
vprof_folder_prepare(const char *path, GError **error)
{
   return (!g_mkdir_with_parents(path, 0777) && !access(path, W_OK | X_OK)) ||
          vprof_fail(error, "cannot write to the folder %s: %s", path, g_strerror(errno));
}
