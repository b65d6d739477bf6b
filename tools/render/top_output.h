/* SPDX-License-Identifier: MIT */

/* One reading of a running program. */

#ifndef VPROF_TOP_OUTPUT_H
#define VPROF_TOP_OUTPUT_H

#include "run/live/watch.h"

/* The text ends with a line for each program. */
void vprof_top_write(FILE *out, const struct vprof_watch *watch, enum vprof_format format);

#endif
