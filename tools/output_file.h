/* SPDX-License-Identifier: MIT */

/* A file that appears whole or not at all.
 *
 * It is built beside its destination and renamed, so a failure leaves an older one as it was.
 */

#ifndef VPROF_OUTPUT_FILE_H
#define VPROF_OUTPUT_FILE_H

#include <stdio.h>

#include "error.h"

/* Starts as zeros. */
struct vprof_output_file {
   FILE *file;
   const char *name;
   char *path;
   char *temporary; /* NULL for a stream */
};
typedef struct vprof_output_file vprof_output_file;

bool vprof_output_file_open(struct vprof_output_file *out, const char *path, GError **error);
/* The same, but this also takes a pipe or a device, and NULL or "-" for standard output. */
bool vprof_output_stream_open(struct vprof_output_file *out, const char *path, GError **error);
bool vprof_output_file_commit(struct vprof_output_file *out, GError **error);
/* Removes whatever was not committed. */
void vprof_output_file_finish(struct vprof_output_file *out);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vprof_output_file, vprof_output_file_finish)

/* Fails if writing the path, which may be NULL, would replace one of the inputs. */
bool vprof_output_check_inputs(const char *path, char *const *inputs, GError **error);

#endif
