/* SPDX-License-Identifier: MIT */

/* Joins the captures that the two sides wrote in one run, and refuses those of different runs. */

#ifndef VPROF_CAPTURE_MERGE_H
#define VPROF_CAPTURE_MERGE_H

#include "util/error.h"

bool vprof_captures_merge(char *const *paths, const char *output, GError **error);

#endif
