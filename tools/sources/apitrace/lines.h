/* SPDX-License-Identifier: MIT */

/* A text file as a window of whole lines in UTF-8, however it was saved. */

#ifndef VPROF_LINES_H
#define VPROF_LINES_H

#include "unpack.h"

#define VPROF_MAX_LINE ((size_t)256 * 1024)

struct vprof_lines {
   const char *name;
   /* What has not been taken. Every line in it ends with a newline, or with the file. */
   const char *next, *end;
   bool last; /* the window reaches the end of the file */

   struct vprof_unpacker *unpacker;
   char *buffer;
   size_t size;
   GIConv from_utf16; /* or NULL */
   char *wide;
   size_t wide_size;
};

/* vprof_lines_finish() must follow, even on failure. "-" is standard input. */
bool vprof_lines_init(struct vprof_lines *lines, const char *path, GError **error);
void vprof_lines_finish(struct vprof_lines *lines);

/* Moves the window on, after which pointers into it are stale. A NUL and eight more
 * bytes follow all that has been read. If it then holds no line but is not the last, the next line
 * is too long.
 */
bool vprof_lines_refill(struct vprof_lines *lines, GError **error);

#endif
