/* SPDX-License-Identifier: MIT */

/* Captures as a source. Each stream in them is a context. */

#ifndef VPROF_CAPTURE_SOURCE_H
#define VPROF_CAPTURE_SOURCE_H

#include "capture.h"
#include "model/profile.h"

/* A path may be a folder of captures. */
struct vprof_profile *vprof_capture_profile(char *const *paths, GError **error);

/* The files that a profile was read from, or NULL if they are not captures. */
const struct vprof_capture *vprof_profile_capture(const struct vprof_profile *profile);

#endif
