/* SPDX-License-Identifier: MIT */

/* Runs a command until the last of its processes that use GL has ended, and completes their files.
 *
 * The command is a subreaper, and so gets the status of orphans and of the server's renderers. A
 * pidfd gives that of the rest.
 */

#ifndef VPROF_SUPERVISE_H
#define VPROF_SUPERVISE_H

#include "util/error.h"

struct vprof_supervision {
   char **command, **env;
   const char *folder; /* where the captures appear */
   bool quiet;
   bool in_vm; /* where every signal goes to the whole process group */
};

/* As vprof_program_run(). If the command succeeds, the status is that of any it left running. */
int vprof_supervise(const struct vprof_supervision *plan, GError **error);

#endif
