/* SPDX-License-Identifier: MIT */

/* `top` on a terminal. What its keys switch on lasts only as long as its connection. */

#ifndef VPROF_TOP_SCREEN_H
#define VPROF_TOP_SCREEN_H

#include "run/live/desktop.h"

#define VPROF_REFRESH_MS 500

/* Returns when the user quits, or with an error if the program can no longer be read. */
bool vprof_screen_run(struct vprof_watch *watch, GError **error);
bool vprof_screen_run_desktop(struct vprof_desktop *desktop, GError **error);

#endif
