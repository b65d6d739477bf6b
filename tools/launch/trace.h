/* SPDX-License-Identifier: MIT */

/* Replays an apitrace file. */

#ifndef VPROF_TRACE_H
#define VPROF_TRACE_H

#include "error.h"

/* Returns the command that replays the file, with glretrace or eglretrace as it needs. */
char **vprof_trace_command(const char *path, GError **error);

#endif
