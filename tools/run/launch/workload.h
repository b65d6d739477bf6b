/* SPDX-License-Identifier: MIT */

/* What `run` and the experiments work on: a program or trace, and how to reach it. */

#ifndef VPROF_WORKLOAD_H
#define VPROF_WORKLOAD_H

#include "common/format/vprof_option_table.h"
#include "launch.h"

struct vprof_workload {
   char **command; /* NULL for a running program */
   uint64_t pid;
   uint64_t guest_context; /* if that is a VMM's, and a program was named; or VPROF_NONE */
   bool is_trace, hud;
   struct vprof_launch_plan plan;
   const struct vprof_option_value *options; /* for the wrapper, by enum vprof_option_id */
};

/* As vprof_launch_start(), with the options as the wrapper's variables. */
bool vprof_workload_start(const struct vprof_workload *workload, struct vprof_launch *launch,
                          GError **error);

/* An experiment steers its program through shared memory, so with --transport qemu the whole
 * subcommand is run again inside the VM. Returns its status. The page is that of --html, or NULL.
 */
int vprof_workload_repeat_in_vm(const struct vprof_workload *workload, char **argv,
                                const char *page, GError **error);

#endif
