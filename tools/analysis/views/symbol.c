/* SPDX-License-Identifier: MIT */

#include "analysis/symbol_tally.h"
#include "columns.h"
#include "model/packages.h"

struct symbol_row {
   struct vprof_symbol_row of;
   const char *debug_package;
};

#define ROW struct symbol_row
static const struct vprof_column columns[] = {
   COLUMN("symbol", TEXT, of.symbol, MATCHED | KEPT),
   COLUMN("module", TEXT, of.module, MATCHED),
   COLUMN("side", TEXT, of.side, MATCHED | DETAIL),
   COLUMN("layer", TEXT, of.layer, MATCHED),
   COLUMN("thread", TEXT, of.thread, MATCHED),
   COLUMN("self_ns", NS, of.self_ns, 0),
   COLUMN("total_ns", NS, of.total_ns, 0),
   COLUMN("samples", COUNT, of.samples, DETAIL),
   COLUMN("gl_name", TEXT, of.gl_name, MATCHED | OPTIONAL),
   COLUMN("where", TEXT, of.place, OPTIONAL),
   COLUMN("file", TEXT, of.file, MATCHED | DETAIL),
   COLUMN("line", ID, of.line, DETAIL),
   COLUMN("pid", ID, of.pid, DETAIL),
   VPROF_COLUMN(debug_package, TEXT, DETAIL),
   {0},
};

/* Only these are worth a note on where their names are. */
#define LEADING_ROWS 10

static void
add_sample(struct vprof_filler *filler, const struct vprof_cpu_sample *sample)
{
   if (!filler->state)
      vprof_symbol_tally_init(filler->state = g_new(struct vprof_symbol_tally, 1));
   vprof_symbol_tally_add_self(filler->state, sample, sample->stack);
   vprof_symbol_tally_add_totals(filler->state, sample);
}

static void
add_rows(struct vprof_filler *filler)
{
   struct vprof_symbol_tally *tally = filler->state;

   if (!tally)
      return;
   vprof_symbol_tally_rank(tally);
   for (unsigned i = 0; i < tally->rows->len; i++) {
      struct vprof_symbol_row *row = tally->rows->pdata[i];
      struct vprof_module *stripped = vprof_symbol_row_stripped(row);

      vprof_symbol_row_describe(row);
      vprof_view_add(filler, &(ROW){*row, stripped ? stripped->package : NULL});
      if (i < LEADING_ROWS)
         vprof_modules_add(filler->selection->stripped, stripped);
   }
   vprof_symbol_tally_finish(tally);
   g_free(tally);
}

const struct vprof_view vprof_view_symbol = {
   .meaning = "A function, with the CPU time that was sampled in it and below it",
   .sql_table = "symbols",
   .columns = columns,
   .row_size = sizeof(ROW),
   .profile_note = NOT_IN_PROFILES("CPU samples"),
   .ranked = true,
   .rank_column = "self_ns",
   .sample = add_sample,
   .finish = add_rows,
};
