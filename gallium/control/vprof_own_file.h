/* SPDX-License-Identifier: MIT */

/* The file that VIRGLPROF_OUTPUT names. It stays open, so that a later recording can add to it. */

#ifndef VPROF_OWN_FILE_H
#define VPROF_OWN_FILE_H

#include "common/base/vprof_descriptor.h"
#include "gallium/core/vprof_recording.h"

struct vprof_own_file {
   bool is_open;
   struct vprof_descriptor descriptor;
   struct vprof_record_options options; /* of the frames that it has, if any */
   char path[PATH_MAX];
};

/* Returns its first recording, or NULL if there is no file. */
struct vprof_recording *vprof_own_file_open(struct vprof_own_file *file, bool forked);
void vprof_own_file_close(struct vprof_own_file *file);

/* False too if the program has closed the descriptor. */
bool vprof_own_file_is_open(const struct vprof_own_file *file);
/* Returns why such a recording cannot be added to it, or NULL. */
const char *vprof_own_file_refusal(const struct vprof_own_file *file,
                                   const struct vprof_record_options *options);
struct vprof_recording *vprof_own_file_continue(struct vprof_own_file *file,
                                                const struct vprof_record_options *options);

#endif
