/* SPDX-License-Identifier: MIT */

/* Puts a CPU profile's times into the GPU profile of the same trace.
 *
 * The two are read side by side, frame by frame, and joined by call number
 * within a frame. So the CPU's may lack calls, and a loop may repeat numbers.
 */

#ifndef VPROF_APITRACE_MERGE_H
#define VPROF_APITRACE_MERGE_H

#include <stdio.h>

#include "util/error.h"

/* Adds sentences on what it left out to the notes. A failure to write is left in `out`. */
bool vprof_apitrace_merge(const char *cpu_path, const char *gpu_path, FILE *out, GPtrArray *notes,
                          GError **error);

#endif
