/* SPDX-License-Identifier: MIT */

/* Runs a VMM on the instrumented virglrenderer, and says what it has recorded.
 *
 * Where the command line does not show the VMM, its options are checked once it has loaded the
 * library. That only warns, and never ends a VM.
 */

#ifndef VPROF_HOST_H
#define VPROF_HOST_H

#include "common/format/vprof_option_table.h"
#include "util/error.h"

struct vprof_host_plan {
   char **command;
   const char *folder;                       /* for the captures, or NULL */
   bool force;                               /* even if the VMM needs what our library lacks */
   const struct vprof_option_value *options; /* by enum vprof_option_id */
};

/* Returns the VMM's status as a shell would, or 125 for a failure of ours. */
int vprof_host_run(const struct vprof_host_plan *plan, GError **error);

#endif
