/* SPDX-License-Identifier: MIT */

/* Writes the result of `compare`. */

#ifndef VPROF_COMPARE_OUTPUT_H
#define VPROF_COMPARE_OUTPUT_H

#include "run/compare/schedule.h"
#include "util/format.h"

void vprof_compare_write(FILE *out, const struct vprof_schedule *schedule,
                         enum vprof_format format);

#endif
