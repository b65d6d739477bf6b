/* SPDX-License-Identifier: MIT */

/* Finds the recordings that a killed `run` has left in its temporary folder. */

#ifndef VPROF_LEFTOVERS_H
#define VPROF_LEFTOVERS_H

#include <glib.h>

#define VPROF_FOLDER_PREFIX "virglprof-"

/* Where temporary folders go: $TMPDIR, unless that would make a socket's name too long. */
const char *vprof_temporary_parent(void);

/* Marks a folder as in use, for as long as the descriptor that it returns is open. */
int vprof_folder_claim(const char *folder);

/* A sentence for each of the user's folders that has captures and is not in use, newest first. */
GPtrArray *vprof_leftovers(void);

#endif
