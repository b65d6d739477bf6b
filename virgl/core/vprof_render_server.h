/* SPDX-License-Identifier: MIT */

/* Venus runs in a server whose path is compiled into the library, but ours may be anywhere. */

#ifndef VPROF_RENDER_SERVER_H
#define VPROF_RENDER_SERVER_H

#include <limits.h>

/* Returns the program of the same name in this library's folder, written into `beside`; or
 * `installed` if there is none. Not for the child of a fork.
 */
char *vprof_render_server_path(char *installed, char beside[PATH_MAX]);

#endif
