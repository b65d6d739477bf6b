/* SPDX-License-Identifier: MIT */

/* Runs the meter over a context's lanes, and gives its calls their names. */

#ifndef VPROF_CAPTURE_WALK_H
#define VPROF_CAPTURE_WALK_H

#include "model/walk.h"

void vprof_capture_walk(const struct vprof_recorded_context *context,
                        const struct vprof_visitor *visitor);

#endif
