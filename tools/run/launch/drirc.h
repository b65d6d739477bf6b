/* SPDX-License-Identifier: MIT */

/* Gives our Mesa the settings that the system's reads, so that the program is the same on both.
 *
 * Ours looks under its own prefix, or else in one folder alone. So they are gathered in one.
 */

#ifndef VPROF_DRIRC_H
#define VPROF_DRIRC_H

#include "util/error.h"

/* Links them into the folder as *.conf, in the order in which they are to be read. */
bool vprof_drirc_gather(const char *folder, GError **error);

#endif
