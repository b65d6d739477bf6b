/* SPDX-License-Identifier: MIT */

/* Opens files of any kind that there is a source for. */

#ifndef VPROF_SOURCES_OPEN_H
#define VPROF_SOURCES_OPEN_H

#include "capture/source.h"

/* Takes any number of captures, or one apitrace profile, which may be "-". */
struct vprof_profile *vprof_profile_open(char *const *paths, GError **error);

#endif
