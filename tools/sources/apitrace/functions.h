/* SPDX-License-Identifier: MIT */

/* Tells from its name what a function does, which a profile does not say. */

#ifndef VPROF_APITRACE_FUNCTIONS_H
#define VPROF_APITRACE_FUNCTIONS_H

#include <stdbool.h>

#include "common/format/vprof_records.h"

enum vprof_kind vprof_function_kind(const char *name);
bool vprof_function_changes_target(const char *name);

#endif
