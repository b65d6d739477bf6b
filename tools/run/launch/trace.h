/* SPDX-License-Identifier: MIT */

/* Replays an apitrace file. */

#ifndef VPROF_TRACE_H
#define VPROF_TRACE_H

#include "util/error.h"

/* Returns the command that replays the file, with glretrace or eglretrace as it needs.
 * The subcommand is for error messages.
 */
char **vprof_trace_command(const char *subcommand, const char *path, bool markers, GError **error);

#endif
