/* SPDX-License-Identifier: MIT */

#include "columns.h"

#define ROW struct vprof_hitch
static const struct vprof_column columns[] = {
   VPROF_COLUMN(pid, ID, OPTIONAL),
   VPROF_COLUMN(context, ID, 0),
   VPROF_COLUMN(frame, ID, KEPT),
   VPROF_COLUMN(frame_ns, NS, 0),
   VPROF_COLUMN(usual_ns, NS, DETAIL),
   VPROF_COLUMN(excess_ns, NS, 0),
   COLUMN("limit", TEXT, limit_word, MATCHED),
   COLUMN("growth_ns", NS, culprit.cost_ns, OPTIONAL),
   VPROF_COLUMN(cause, TEXT, MATCHED | KEPT),
   VPROF_COLUMN(backtrace, TEXT, MATCHED | OPTIONAL),
   VPROF_COLUMN(function, TEXT, MATCHED | OPTIONAL),
   {0},
};

static void
add_hitches(struct vprof_filler *filler, const struct vprof_summary *summary)
{
   for (unsigned i = 0; i < summary->hitches->len; i++)
      vprof_view_add(filler, &g_array_index(summary->hitches, ROW, i));
}

const struct vprof_view vprof_view_hitch = {
   .meaning = "A frame much longer than its neighbours, with what differed in it",
   .sql_table = "hitches",
   .columns = columns,
   .row_size = sizeof(ROW),
   .ranked = true,
   .rank_column = "excess_ns",
   .summary = add_hitches,
};
