/* SPDX-License-Identifier: MIT */

#include "columns.h"

#define ROW struct vprof_entry
static const struct vprof_column columns[] = {
   COLUMN("name", TEXT, key.texts[0], MATCHED | KEPT),
   TOTAL_COLUMNS(),
   {0},
};

/* A call counts for its innermost group alone, so that the rows add up. */
static void
add_call(struct vprof_filler *filler, const struct vprof_call *call)
{
   vprof_tally_add_call(&filler->tally, &(struct vprof_key){0, {call->group}}, call, call->gpu_ns);
}

const struct vprof_view vprof_view_group = {
   .meaning = "All calls whose innermost KHR_debug group is this one",
   .sql_table = "debug_groups",
   .columns = columns,
   .row_size = sizeof(ROW),
   .profile_note = NOT_IN_PROFILES("groups"),
   .ranked = true,
   .of_calls = true,
   .call = add_call,
   .finish = vprof_view_add_entries,
};
