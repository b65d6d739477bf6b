/* SPDX-License-Identifier: MIT */

/* Says what was profiled, and on what: the part that every result has. */

#ifndef VPROF_SOURCE_H
#define VPROF_SOURCE_H

#include "model/environment.h"
#include "util/format.h"

void vprof_source_write(FILE *out, const struct vprof_recorded_context *context);
json_t *vprof_source_json(const struct vprof_recorded_context *context);
json_t *vprof_environment_json(struct vprof_environment environment);
/* Adds `ending`, `ending_text`, `last_frame` and `last_call`. */
void vprof_ending_put(json_t *object, const struct vprof_profile *profile,
                      const struct vprof_recorded_context *context);

#endif
