/* SPDX-License-Identifier: MIT */

/* Describes a context from one pass over its records. */

#ifndef VPROF_SCAN_H
#define VPROF_SCAN_H

#include "model/profile.h"

void vprof_context_scan(struct vprof_recorded_context *context);

#endif
