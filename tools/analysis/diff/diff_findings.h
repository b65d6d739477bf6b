/* SPDX-License-Identifier: MIT */

/* Which findings one side has and the other lacks. */

#ifndef VPROF_DIFF_FINDINGS_H
#define VPROF_DIFF_FINDINGS_H

#include "comparison.h"

/* Sets, for each side, an array of the ids that only it has. It walks the first run of each. */
void vprof_diff_findings(const struct vprof_comparison *comparison, GPtrArray *only[VPROF_AGES]);

#endif
