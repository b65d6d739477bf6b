/* SPDX-License-Identifier: MIT */

/* One reading of a running program. */

#ifndef VPROF_TOP_OUTPUT_H
#define VPROF_TOP_OUTPUT_H

#include "run/live/desktop.h"

/* The text ends with a line for each program. */
void vprof_top_write(FILE *out, const struct vprof_watch *watch, enum vprof_format format);
void vprof_top_write_desktop(FILE *out, const struct vprof_desktop *desktop,
                             enum vprof_format format);

#endif
