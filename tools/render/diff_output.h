/* SPDX-License-Identifier: MIT */

/* Writes a comparison of two captures or profiles. */

#ifndef VPROF_DIFF_OUTPUT_H
#define VPROF_DIFF_OUTPUT_H

#include "analysis/diff/gates.h"
#include "util/table.h"

extern const struct vprof_column vprof_change_columns[];

struct vprof_diff_report {
   struct vprof_comparison *comparison;
   const struct vprof_judgement *judgement;
   const GArray *gates; /* of struct vprof_gate, judged */
   const char *key;     /* NULL for the whole */
   vprof_differ differ;
   GPtrArray *findings[VPROF_AGES]; /* the ids of those that only that side has */
   bool for_page;                   /* the warnings have been said already */
};

/* Warnings go to standard error, and into JSON too. */
void vprof_diff_write(FILE *out, const struct vprof_diff_report *report,
                      struct vprof_table_options options);

#endif
