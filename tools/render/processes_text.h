/* SPDX-License-Identifier: MIT */

/* Who uses the host, for the summary and `top`. */

#ifndef VPROF_PROCESSES_TEXT_H
#define VPROF_PROCESSES_TEXT_H

#include <stdio.h>

#include "model/processes.h"

/* Takes an array of struct vprof_process_use, the busiest first, and lists the first few. */
void vprof_processes_write(FILE *out, const GArray *uses);

#endif
