/* SPDX-License-Identifier: MIT */

/* An apitrace profile as a source. Each trace in it is a context, with one CPU and no host. */

#ifndef VPROF_APITRACE_SOURCE_H
#define VPROF_APITRACE_SOURCE_H

#include "model/profile.h"

/* "-" is standard input. */
struct vprof_profile *vprof_apitrace_profile(const char *path, GError **error);

#endif
