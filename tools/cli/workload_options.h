/* SPDX-License-Identifier: MIT */

/* The options with which `run` and the experiments name a workload, and how to start it. */

#ifndef VPROF_WORKLOAD_OPTIONS_H
#define VPROF_WORKLOAD_OPTIONS_H

#include "command.h"
#include "run/launch/workload.h"

extern const struct vprof_command_option vprof_workload_options[];

/* The pid is that of --pid, or NULL. With `markers` or --only-program a trace's calls and objects
 * keep their numbers, which slows the replay.
 */
bool vprof_workload_take(struct vprof_workload *workload, const struct vprof_invocation *invocation,
                         const char *pid, bool markers, GError **error);
/* Fails unless each is NAME=VALUE. The list may be NULL. */
bool vprof_settings_check(const char *what, char **settings, GError **error);
/* Fails if the options in vprof_given are at odds. */
bool vprof_given_check(GError **error);

#endif
