/* SPDX-License-Identifier: MIT */

/* Short ways to look at files and folders. */

#ifndef VPROF_FILES_H
#define VPROF_FILES_H

#include "error.h"

/* The paths in a folder whose names match a pattern with * and ?, in order. Never NULL. */
char **vprof_files_in(const char *folder, const char *pattern);
/* The first of those, or NULL. */
char *vprof_file_in(const char *folder, const char *pattern);

/* Both give NULL if the file cannot be read. The first takes only a regular file, or NULL. */
GMappedFile *vprof_file_map(const char *path);
char *vprof_file_text(const char *path);
/* Has none if the file cannot be read. */
char **vprof_file_lines(const char *path);

/* Links are followed, and the first may be NULL. */
bool vprof_is_same_file(const char *a, const char *b);
/* Makes the folder if need be, and checks that it can be written to. */
bool vprof_folder_prepare(const char *path, GError **error);

#endif
