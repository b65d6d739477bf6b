/* SPDX-License-Identifier: MIT */

/* A private X server, for a machine that has no display. */

#ifndef VPROF_DISPLAY_H
#define VPROF_DISPLAY_H

#include "util/error.h"

/* Starts Xvfb with its files in `folder`, and points `program_env` at it.
 * Sets `pid` even on failure, if there is something to stop.
 */
bool vprof_display_start(const char *folder, char ***program_env, GPid *pid, GError **error);

#endif
