/* SPDX-License-Identifier: MIT */

#include <math.h>

#include "analysis/diff/diff_findings.h"
#include "analysis/diff/diff_views.h"
#include "render/diff_words.h"
#include "render/document.h"
#include "render/export/diff_page.h"
#include "render/export/page.h"
#include "sources/open.h"
#include "table_options.h"
#include "util/output_file.h"

static struct vprof_option_value by, fail_above, html;
static struct vprof_table_options table;
static double percent = NAN;
static GArray *gates;

static const struct vprof_command_option options[] = {
   VPROF_OWN_OPTION(&by, "by", WORD, "KEY", "Compare each %s", .words = vprof_diff_keys,
                    .fallback = VPROF_NONE),
   VPROF_OWN_OPTION(&fail_above, "fail-above", TEXTS, "[FIGURE=]PERCENT,...",
                    "Exit with 3 if a run crashed, or a figure grew by more than this: the mean "
                    "frame, p99, hitches, or a count such as round_trips"),
   VPROF_PAGE_OPTION(&html),
   {0},
};

static bool
check(const struct vprof_invocation *invocation, GError **error)
{
   char **files = invocation->operands;

   if (g_strv_length(files) != 2)
      return vprof_fail(error, "name two captures or profiles: the old, then the new");
   if (!strcmp(files[0], "-") && !strcmp(files[1], "-"))
      return vprof_fail(error, "only one of the two can be standard input");

   gates = g_array_new(false, false, sizeof(struct vprof_gate));
   if (!vprof_gates_parse(fail_above.texts, &percent, gates, error) ||
       !vprof_row_options_apply(vprof_change_columns, &table, error))
      return false;

   bool in_order = !by.text || vprof_diff_views[by.number].in_order;
   if (!table.sort && (!in_order || table.top))
      table.sort = vprof_column_find(vprof_change_columns, "size_ns", NULL);
   return true;
}

static bool
check_comparable(const struct vprof_comparison *comparison, GError **error)
{
   const struct vprof_runs *runs = comparison->runs;

   if (by.text && !vprof_diff_view_check(&vprof_diff_views[by.number], comparison, error))
      return false;

   /* A crash is a result, even one that left no frame. */
   if (!comparison->in_totals || (by.text && !fail_above.texts) ||
       runs[VPROF_OLD].profile->failed || runs[VPROF_NEW].profile->failed)
      return true;
   return vprof_fail(error, "%s has no timed frame, so there is no frame time to compare%s",
                     runs[runs[VPROF_OLD].frames_timed > 0].profile->name,
                     fail_above.texts ? "" : "; --by function compares totals");
}

/* A limit on what was not measured would pass whatever happened. */
static bool
judge_gates(const struct vprof_comparison *comparison, const struct vprof_judgement *judgement,
            GError **error)
{
   for (unsigned i = 0; i < gates->len; i++) {
      struct vprof_gate *gate = &g_array_index(gates, struct vprof_gate, i);

      vprof_gate_judge(gate, comparison, judgement);
      if (isnan(gate->means[VPROF_OLD] + gate->means[VPROF_NEW]) &&
          !vprof_judgement_fails(judgement))
         return vprof_fail(error, "%s has no count of %s, so --fail-above cannot judge that%s",
                           comparison->runs[!isnan(gate->means[VPROF_OLD])].profile->name,
                           vprof_gate_name(gate),
                           vprof_metric_infos[gate->work].side == VPROF_METRIC_SIDE_GPU
                              ? "; record with --counters"
                              : "");
   }
   return true;
}

static bool
compare(struct vprof_comparison *comparison, int *status, GError **error)
{
   struct vprof_judgement judgement = vprof_judge(comparison, percent, fail_above.texts);
   struct vprof_diff_report report = {
      .comparison = comparison,
      .judgement = &judgement,
      .gates = gates,
      .key = by.text,
      .differ = by.text ? vprof_diff_views[by.number].differ : vprof_diff_whole,
   };

   if (!judge_gates(comparison, &judgement, error))
      return false;

   g_autoptr(GPtrArray) verdicts = vprof_diff_verdicts(comparison, &judgement, gates);
   vprof_diff_findings(comparison, report.findings);

   const struct vprof_recorded_context *new = vprof_comparison_context(comparison, VPROF_NEW);
   const struct vprof_recorded_context *old = vprof_comparison_context(comparison, VPROF_OLD);
   struct vprof_environment before = vprof_context_environment(old);
   if (html.text && vprof_have_same_sides(old, new))
      vprof_diff_sums_read(comparison);

   vprof_document_begin(vprof_rows.format.number, "diff", vprof_context_name(new));
   vprof_diff_write(stdout, &report, table);
   vprof_document_end(&before, vprof_context_environment(new));

   bool saved = !html.text || vprof_diff_page_save(html.text, &report, &table, error);
   g_ptr_array_unref(report.findings[VPROF_OLD]);
   g_ptr_array_unref(report.findings[VPROF_NEW]);
   if (!saved)
      return false;

   vprof_say_each(verdicts);
   if (vprof_judgement_fails(&judgement) || vprof_gates_failure(gates))
      *status = VPROF_EXIT_REGRESSION;
   return judgement.frame.metric || by.text;
}

static bool
run(struct vprof_invocation *invocation, GError **error)
{
   char **files = invocation->operands;

   if (!vprof_page_check(html.text, files, error))
      return false;

   g_autoptr(vprof_profile) old = vprof_profile_open((char *[]){files[0], NULL}, error);
   g_autoptr(vprof_profile) new =
      old ? vprof_profile_open((char *[]){files[1], NULL}, error) : NULL;
   struct vprof_comparison comparison;
   if (!new || !vprof_comparison_init(&comparison, old, new, vprof_rows.context.text,
                                      vprof_rows.frames.frames, error))
      return false;

   bool compared =
      check_comparable(&comparison, error) && compare(&comparison, &invocation->status, error);
   vprof_comparison_finish(&comparison);
   return compared;
}

const struct vprof_command vprof_command_diff = {
   .name = "diff",
   .job = "Compare two captures or profiles",
   .operands = "OLD NEW",
   .summary =
      "Compares two captures or apitrace profiles, and says where the frame's change went.\n"
      "To tell a change from the noise between runs, record both with 'run --repeat 5'.",
   .examples =
      "Examples:\n"
      "  virglprof diff before.vprof after.vprof --by program\n"
      "  virglprof diff main.vprof branch.vprof --fail-above 10,p99=20,hitches=0,round_trips=0\n",
   .options = {options, vprof_row_options},
   .check = check,
   .run = run,
};
