/* SPDX-License-Identifier: MIT */

/* A launch's private folder, and the recordings that a killed `run` has left in one. */

#ifndef VPROF_TEMP_FOLDER_H
#define VPROF_TEMP_FOLDER_H

#include "util/error.h"

struct vprof_temp_folder {
   char *path;
   int lock;           /* while it is open, the folder is in use */
   bool keep_captures; /* when the rest is removed */
};

bool vprof_temp_folder_init(struct vprof_temp_folder *folder, GError **error);
/* Also takes one that is all zeros. */
void vprof_temp_folder_finish(struct vprof_temp_folder *folder);

/* A sentence for each of the user's folders that has captures and is not in use, newest first. */
GPtrArray *vprof_leftovers(void);

#endif
