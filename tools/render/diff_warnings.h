/* SPDX-License-Identifier: MIT */

/* What makes two captures or profiles a poor match. */

#ifndef VPROF_DIFF_WARNINGS_H
#define VPROF_DIFF_WARNINGS_H

#include "analysis/diff/comparison.h"

/* A sentence if they seem to be of different programs, and otherwise NULL. */
char *vprof_diff_mismatch(const struct vprof_comparison *comparison);
/* Sentences on set-ups that differ, and on what was lost. */
GPtrArray *vprof_diff_warnings(const struct vprof_comparison *comparison);

#endif
