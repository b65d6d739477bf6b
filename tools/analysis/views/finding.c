/* SPDX-License-Identifier: MIT */

#include "columns.h"
#include "model/packages.h"
#include "model/symbols.h"

struct finding_row {
   struct vprof_finding of;
   const char *id, *title, *who, *gain_kind, *backtrace;
   struct vprof_place place;
};

#define ROW struct finding_row
static const struct vprof_column columns[] = {
   VPROF_COLUMN(id, TEXT, MATCHED | KEPT),
   VPROF_COLUMN(title, TEXT, MATCHED),
   VPROF_COLUMN(who, TEXT, MATCHED),
   COLUMN("gain_ns", NS, of.gain_ns, 0),
   VPROF_COLUMN(gain_kind, TEXT, 0),
   COLUMN("low_ns", NS, of.low_ns, OPTIONAL),
   COLUMN("high_ns", NS, of.high_ns, OPTIONAL),
   COLUMN("evidence", TEXT, of.evidence, MATCHED | DETAIL),
   COLUMN("site", TEXT, of.site, MATCHED | OPTIONAL),
   COLUMN("fix", TEXT, of.fix, DETAIL),
   COLUMN("count", RATIO, of.count, DETAIL),
   COLUMN("bytes", RATIO, of.bytes, DETAIL),
   COLUMN("object", TEXT, of.object, MATCHED | DETAIL),
   VPROF_COLUMN(backtrace, TEXT, MATCHED | DETAIL),
   COLUMN("image", TEXT, of.image, OPTIONAL),
   COLUMN("pid", ID, place.pid, DETAIL),
   COLUMN("context", ID, place.context, DETAIL),
   {0},
};

static struct finding_row
row_of(const struct vprof_finding *finding, const struct vprof_recorded_context *context)
{
   return (struct finding_row){
      .of = *finding,
      .id = finding->rule->id,
      .title = finding->rule->title,
      .who = vprof_who_words[finding->rule->who],
      .gain_kind = finding->gain_ns == VPROF_NONE ? NULL : vprof_gain_words[finding->gain_kind],
      .backtrace = vprof_stack_whole(finding->stack),
      .place = vprof_place_of(context),
   };
}

json_t *
vprof_finding_json(const struct vprof_finding *finding,
                   const struct vprof_recorded_context *context)
{
   struct finding_row row = row_of(finding, context);

   return vprof_row_json(columns, &row);
}

static void
add_findings(struct vprof_filler *filler, const struct vprof_summary *summary)
{
   g_autoptr(GArray) findings = vprof_findings(summary, NULL);

   for (unsigned i = 0; i < findings->len; i++) {
      struct finding_row row =
         row_of(&g_array_index(findings, struct vprof_finding, i), summary->context);

      vprof_view_add(filler, &row);
      vprof_modules_add(filler->selection->stripped, vprof_stack_stripped(row.of.stack));
   }
}

const struct vprof_view vprof_view_finding = {
   .meaning = "A cause of slow frames, with its site, its fix and what that gains",
   .sql_table = "findings",
   .columns = columns,
   .row_size = sizeof(ROW),
   .profile_note = NOT_IN_PROFILES("slow paths"),
   .ranked = true,
   .rank_column = "gain_ns",
   .of_one_context = true,
   .summary = add_findings,
};
