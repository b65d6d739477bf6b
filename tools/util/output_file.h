/* SPDX-License-Identifier: MIT */

/* A file that appears whole or not at all, and never at the cost of an earlier one.
 *
 * It is built beside its destination and renamed. What had that name is kept as a backup,
 * unless it is empty or the same as the new.
 *
 * Commands that name one file take turns under a lock. Hard links and renameat2() would need none,
 * but the folders that a VM shares with its host often have neither.
 */

#ifndef VPROF_OUTPUT_FILE_H
#define VPROF_OUTPUT_FILE_H

#include <stdio.h>

#include "error.h"

/* Starts as zeros, but for the first two. */
struct vprof_output_file {
   bool quiet;     /* a commit does not say what it kept */
   bool no_follow; /* a link of that name is kept as a file would be, and not written through */

   FILE *file;
   const char *name;
   char *path;
   char *temporary; /* NULL for a stream */
   char *lock;      /* while it is held */
   int lock_fd;

   char *backup; /* after a commit: where the earlier FILE is, or NULL */
};
typedef struct vprof_output_file vprof_output_file;

bool vprof_output_file_open(struct vprof_output_file *out, const char *path, GError **error);
/* The same, but this also takes a pipe or a device, and NULL or "-" for standard output. */
bool vprof_output_stream_open(struct vprof_output_file *out, const char *path, GError **error);
bool vprof_output_file_commit(struct vprof_output_file *out, GError **error);
/* For a file that is changed in place: opens nothing, and holds off others' commits to it. */
bool vprof_output_file_hold(struct vprof_output_file *out, const char *path, GError **error);
/* Removes whatever was not committed. */
void vprof_output_file_finish(struct vprof_output_file *out);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vprof_output_file, vprof_output_file_finish)

/* Fails if writing the path, which may be NULL, would replace one of the inputs. */
bool vprof_output_check_inputs(const char *path, char *const *inputs, GError **error);
/* The same, where a folder stands for the captures in it. */
bool vprof_output_check_captures(const char *path, char *const *inputs, GError **error);

#endif
