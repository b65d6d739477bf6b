/* SPDX-License-Identifier: MIT */

#include "table_fit.h"

#include <glib.h>

/* Text is cut this far before a column is left out, and to the last only when none can be. */
#define NAME_WIDTH  24
#define TEXT_WIDTH  16
#define LEAST_WIDTH 4

static unsigned
total_of(const struct vprof_fitted *columns, unsigned count)
{
   unsigned total = 0;

   for (unsigned i = 0; i < count; i++)
      total += columns[i].width && total ? VPROF_COLUMN_GAP + columns[i].width : columns[i].width;
   return total;
}

static bool
leave_one_out(struct vprof_fitted *columns, unsigned count)
{
   struct vprof_fitted *least = NULL;

   for (struct vprof_fitted *column = columns; column < columns + count; column++) {
      if (column->width && column->worth < VPROF_WORTH_KEEPING &&
          (!least || column->worth <= least->worth))
         least = column;
   }
   if (least)
      least->width = 0;
   return least;
}

/* The widest text loses a place, or the narrowest that wants one gains it. */
static bool
resize_one(struct vprof_fitted *columns, unsigned count, bool widen)
{
   struct vprof_fitted *chosen = NULL;

   for (struct vprof_fitted *column = columns; column < columns + count; column++) {
      bool may =
         widen ? column->width && column->width < column->wanted : column->width > LEAST_WIDTH;

      if (column->is_text && may && (!chosen || widen == (column->width < chosen->width)))
         chosen = column;
   }
   if (chosen)
      chosen->width = widen ? chosen->width + 1 : chosen->width - 1;
   return chosen;
}

void
vprof_table_fit(struct vprof_fitted *columns, unsigned count, unsigned room)
{
   for (struct vprof_fitted *column = columns; column < columns + count; column++) {
      unsigned most = column->worth == VPROF_WORTH_KEEPING ? NAME_WIDTH : TEXT_WIDTH;

      column->width = column->is_text ? MIN(column->wanted, most) : column->wanted;
   }
   while (total_of(columns, count) > room &&
          (leave_one_out(columns, count) || resize_one(columns, count, false)))
      continue;
   while (total_of(columns, count) < room && resize_one(columns, count, true))
      continue;
}
