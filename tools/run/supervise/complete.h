/* SPDX-License-Identifier: MIT */

/* Completes the capture file of a process that has ended: what it left unwritten, and its ending.
 */

#ifndef VPROF_COMPLETE_H
#define VPROF_COMPLETE_H

#include "journals.h"
#include "sources/capture/append.h"

/* The status is the command's, as from waitpid(). */
void vprof_complete(struct vprof_appender *appender, const struct vprof_journals *journals,
                    int status);
/* States that the run ended with this status, as from waitpid(). */
void vprof_note_status(struct vprof_appender *appender, int status);

/* The captures in a folder, guests' and hosts', that are not among the older paths. */
char **vprof_new_captures(const char *folder, char **older);
/* Has `amend` add to each capture of one side, "guest" or "host", among the paths. Only the
 * first failure is set.
 */
void vprof_amend_captures(char **paths, const char *side,
                          void (*amend)(struct vprof_appender *appender, void *data), void *data,
                          GError **error);

#endif
