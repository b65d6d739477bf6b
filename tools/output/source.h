/* SPDX-License-Identifier: MIT */

/* Says what was profiled, and on what: the part that every result has. */

#ifndef VPROF_SOURCE_H
#define VPROF_SOURCE_H

#include "format.h"
#include "model/profile.h"

void vprof_source_write(FILE *out, const struct vprof_context *context);
json_t *vprof_source_json(const struct vprof_context *context);

#endif
