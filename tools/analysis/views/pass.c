/* SPDX-License-Identifier: MIT */

#include "columns.h"

struct pass_row {
   struct vprof_place place;
   struct vprof_pass pass;
};

#define ROW struct pass_row
static const struct vprof_column columns[] = {
   PLACE_COLUMNS,
   COLUMN("frame", ID, pass.frame, KEPT),
   COLUMN("pass", ID, pass.index, KEPT),
   COLUMN("target", TEXT, pass.target, MATCHED | KEPT),
   COLUMN("group", TEXT, pass.group, MATCHED | OPTIONAL),
   COLUMN("calls", COUNT, pass.totals.calls, 0),
   COLUMN("draws", COUNT, pass.totals.draws, 0),
   COST_COLUMNS(pass.totals),
   COUNTER_COLUMNS(pass.totals.counts),
   {0},
};

static void
add_pass(struct vprof_filler *filler, const struct vprof_pass *pass)
{
   vprof_view_add(filler, &(struct pass_row){vprof_place_of(pass->context), *pass});
}

const struct vprof_view vprof_view_pass = {
   .meaning = "A run of draws to one target, or of blits, or of dispatches",
   .sql_table = "passes",
   .columns = columns,
   .row_size = sizeof(ROW),
   .of_calls = true,
   .of_passes = true,
   .pass = add_pass,
};
