/* SPDX-License-Identifier: MIT */

/* Writes the results of `ctl`. */

#ifndef VPROF_STATUS_OUTPUT_H
#define VPROF_STATUS_OUTPUT_H

#include "run/live/ctl.h"

void vprof_ctl_write(FILE *out, const struct vprof_ctl *ctl, enum vprof_format format);

#endif
