/* SPDX-License-Identifier: MIT */

#include "columns.h"

#define ROW struct vprof_entry
static const struct vprof_column columns[] = {
   COLUMN("program", ID, key.number, KEPT),
   COLUMN("program_hash", TEXT, key.texts[0], MATCHED | OPTIONAL | MINOR),
   TOTAL_COLUMNS(),
   COLUMN("program_label", TEXT, label, MATCHED | OPTIONAL | KEPT),
   COLUMN("compile_ns", NS, totals.host_compile_ns, OPTIONAL),
   {0},
};

static void
add_call(struct vprof_filler *filler, const struct vprof_call *call)
{
   vprof_tally_add_program(&filler->tally, call, call->gpu_ns);
}

/* In a capture that began late, the programs from before it have no calls unless they are used. */
static void
finish(struct vprof_filler *filler)
{
   const struct vprof_selection *selection = filler->selection;
   bool all_frames =
      !selection->frames.first && selection->frames.last == UINT64_MAX && !selection->only_hitches;

   for (unsigned i = 0; all_frames && i < selection->context_count; i++) {
      const GArray *linked = selection->contexts[i]->linked;

      for (unsigned j = 0; j < linked->len; j++) {
         const struct vprof_linked_record *program =
            &g_array_index(linked, struct vprof_linked_record, j);

         vprof_tally_find(&filler->tally,
                          &(struct vprof_key){program->name, {vprof_intern_hash(program->hash)}});
      }
   }
   vprof_view_add_entries(filler);
}

const struct vprof_view vprof_view_program = {
   .meaning = "All calls of one GL program and source hash; 0 is fixed function",
   .sql_table = "programs",
   .columns = columns,
   .row_size = sizeof(ROW),
   .profile_note = "A program's times include every call made while it was in use, clears too.",
   .ranked = true,
   .of_calls = true,
   .call = add_call,
   .finish = finish,
};
