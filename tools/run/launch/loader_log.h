/* SPDX-License-Identifier: MIT */

/* Says why a program left no capture, from what the audit library saw it load. */

#ifndef VPROF_LOADER_LOG_H
#define VPROF_LOADER_LOG_H

#include "util/error.h"

/* Makes the log in a folder, and names it in the environment. */
bool vprof_loader_log_start(const char *folder, char ***env, GError **error);

/* Takes that environment. Returns NULL if nothing in the log is a cause. */
char *vprof_loader_log_explain(char **env);

#endif
