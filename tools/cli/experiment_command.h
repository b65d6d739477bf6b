/* SPDX-License-Identifier: MIT */

/* What `diagnose` and `shaders` share: their options, and all but the analysis and its writing. */

#ifndef VPROF_EXPERIMENT_COMMAND_H
#define VPROF_EXPERIMENT_COMMAND_H

#include "render/experiment_output.h"
#include "workload_options.h"

#define VPROF_EXPERIMENT_OPERANDS "(-- COMMAND [ARGUMENT...] | TRACE | --pid PID)"

extern const struct vprof_command_option vprof_experiment_options[];

struct vprof_experiment_command {
   struct vprof_runner runner; /* with its arms and its analysis set */
   bool (*check_result)(const struct vprof_runner *runner, GError **error); /* or NULL */
   void (*write)(FILE *out, const struct vprof_runner *runner, enum vprof_format format);
   void (*write_page)(FILE *out, const void *runner);
};

bool vprof_experiment_command_check(const struct vprof_invocation *invocation, bool markers,
                                    GError **error);
bool vprof_experiment_command_run(const struct vprof_experiment_command *command,
                                  struct vprof_invocation *invocation, GError **error);

#endif
