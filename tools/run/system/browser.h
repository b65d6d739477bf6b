/* SPDX-License-Identifier: MIT */

/* Shows a page in the user's browser. */

#ifndef VPROF_BROWSER_H
#define VPROF_BROWSER_H

#include "util/error.h"

/* Where a capture's page goes unless told otherwise: beside it, under its name. */
char *vprof_page_beside(const char *capture);
/* It starts $BROWSER, or without one xdg-open, and does not wait. */
bool vprof_browser_open(const char *path, GError **error);

#endif
