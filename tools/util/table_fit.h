/* SPDX-License-Identifier: MIT */

/* Chooses the columns of a table, and their widths, for a terminal. */

#ifndef VPROF_TABLE_FIT_H
#define VPROF_TABLE_FIT_H

#include <stdbool.h>

#define VPROF_COLUMN_GAP 2

/* Columns are left out in this order, and from the right among equals. */
enum vprof_worth {
   VPROF_WORTH_NOTHING, /* it is empty, or names the same context in every row */
   VPROF_WORTH_LITTLE,
   VPROF_WORTH_SOME,
   VPROF_WORTH_KEEPING, /* it is never left out */
};

struct vprof_fitted {
   unsigned wanted; /* for all of its cells; 0 if the table does not show it anyway */
   bool is_text;
   enum vprof_worth worth;
   unsigned width; /* 0 if it is left out */
};

/* Shortens text, then leaves columns out, and gives the room that is left back to the text. */
void vprof_table_fit(struct vprof_fitted *columns, unsigned count, unsigned room);

#endif
