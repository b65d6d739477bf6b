/* SPDX-License-Identifier: MIT */

/* Writes a context as the profile that `glretrace --pcpu --pgpu` would print. */

#ifndef VPROF_APITRACE_OUTPUT_H
#define VPROF_APITRACE_OUTPUT_H

#include <stdio.h>

#include "model/profile.h"

/* Adds sentences on what the result lacks to the notes. */
void vprof_apitrace_write(FILE *out, const struct vprof_recorded_context *context,
                          GPtrArray *notes);

#endif
