/* SPDX-License-Identifier: MIT */

/* Completes the capture file of a process that has ended: what it left unwritten, and its ending.
 */

#ifndef VPROF_COMPLETE_H
#define VPROF_COMPLETE_H

#include "journals.h"
#include "sources/capture/append.h"

/* The status is the command's, as from waitpid(). The caller commits. */
void vprof_complete(struct vprof_appender *appender, const struct vprof_journals *journals,
                    int status);

/* States that the run ended with this status, as from waitpid(). */
void vprof_note_status(struct vprof_appender *appender, int status);
/* The reverse of vprof_shell_status(). */
int vprof_wait_status(int shell_status);

/* "SIGSEGV". */
char *vprof_signal_name(int number);

#endif
