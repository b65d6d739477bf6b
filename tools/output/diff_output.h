/* SPDX-License-Identifier: MIT */

/* Writes a comparison of two runs. */

#ifndef VPROF_DIFF_OUTPUT_H
#define VPROF_DIFF_OUTPUT_H

#include "diff/change.h"
#include "table.h"

extern const struct vprof_column vprof_change_columns[];

struct vprof_diff_report {
   struct vprof_comparison *comparison;
   const struct vprof_profile *profiles[VPROF_AGES];
   const char *key; /* NULL for the whole */
   vprof_differ differ;
   const struct vprof_change *frame_time; /* or NULL */
   bool regression;
   bool for_page; /* the warnings have been said already */
};

/* Warnings go to standard error, and into JSON too. */
void vprof_diff_write(FILE *out, const struct vprof_diff_report *report,
                      struct vprof_table_options options);

#endif
