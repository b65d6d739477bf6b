/* SPDX-License-Identifier: MIT */

#include <math.h>

#include "analysis/diff/diff_findings.h"
#include "render/diff_output.h"
#include "render/diff_words.h"
#include "render/export/page.h"
#include "sources/open.h"
#include "table_options.h"
#include "util/output_file.h"

static const char *const keys[] = {"function", "program", "pass", "frame", "draw", "symbol", NULL};
static const vprof_differ differs[] = {vprof_diff_functions, vprof_diff_programs,
                                       vprof_diff_passes,    vprof_diff_frames,
                                       vprof_diff_draws,     vprof_diff_symbols};

static struct vprof_option_value by, fail_above, html;
static struct vprof_table_options table;
static double percent = NAN;

static const struct vprof_command_option options[] = {
   VPROF_OWN_OPTION(&by, "by", WORD, "KEY", "Compare each %s", .words = keys,
                    .fallback = VPROF_NONE),
   VPROF_OWN_OPTION(&fail_above, "fail-above", TEXT, "PERCENT",
                    "Exit with 3 if frames are slower by more than this, or a run crashed"),
   VPROF_PAGE_OPTION(&html),
   {0},
};

static bool
check(const struct vprof_invocation *invocation, GError **error)
{
   char **files = invocation->operands, *end = NULL;

   if (g_strv_length(files) != 2)
      return vprof_fail(error, "name two captures or profiles: the old, then the new");
   if (!strcmp(files[0], "-") && !strcmp(files[1], "-"))
      return vprof_fail(error, "only one of the two can be standard input");

   if (fail_above.text)
      percent = g_ascii_strtod(fail_above.text, &end);
   if (end && (end == fail_above.text || (*end && strcmp(end, "%") != 0) || !isfinite(percent) ||
               percent < 0))
      return vprof_fail(error, "--fail-above takes a percentage from 0 up, not '%s'",
                        fail_above.text);
   if (!vprof_row_options_apply(vprof_change_columns, &table, error))
      return false;

   bool in_order = !by.text || !strcmp(by.text, "frame") || !strcmp(by.text, "draw");
   if (!table.sort && (!in_order || table.top))
      table.sort = vprof_column_find(vprof_change_columns, "size_ns", NULL);
   return true;
}

static void
write_json(FILE *out, const void *data)
{
   struct vprof_diff_report report = *(const struct vprof_diff_report *)data;
   struct vprof_table_options page = table;

   report.for_page = true;
   page.format = VPROF_FORMAT_JSON;
   page.top = page.top ? MIN(page.top, VPROF_PAGE_ROWS) : VPROF_PAGE_ROWS;
   if (by.text && !page.sort)
      page.sort = vprof_column_find(vprof_change_columns, "size_ns", NULL);
   vprof_diff_write(out, &report, page);
}

static bool
check_comparable(const struct vprof_comparison *comparison, GError **error)
{
   const struct vprof_runs *runs = comparison->runs;
   bool of_symbols = !g_strcmp0(by.text, "symbol");
   bool of_calls = by.text && strcmp(by.text, "frame") != 0 && !of_symbols;

   for (enum vprof_age age = 0; of_symbols && age < VPROF_AGES; age++) {
      if (!runs[age].profile->carriers->len)
         return vprof_fail(error, "%s has no CPU samples to compare", runs[age].profile->name);
   }
   for (enum vprof_age age = 0; of_calls && age < VPROF_AGES; age++) {
      if (vprof_comparison_context(comparison, age)->slow_ns != VPROF_NONE)
         return vprof_fail(
            error, "%s has the calls of only its slow frames, so only frames can be compared",
            runs[age].profile->name);
   }

   /* A crash is a result, even one that left no frame. */
   if (!comparison->in_totals || (by.text && !fail_above.text) || runs[VPROF_OLD].profile->failed ||
       runs[VPROF_NEW].profile->failed)
      return true;
   return vprof_fail(error, "%s has no timed frame, so there is no frame time to compare%s",
                     runs[runs[VPROF_OLD].frames_timed > 0].profile->name,
                     fail_above.text ? "" : "; --by function compares totals");
}

static bool
compare(struct vprof_comparison *comparison, int *status, GError **error)
{
   struct vprof_judgement judgement = vprof_judge(comparison, percent);
   struct vprof_diff_report report = {
      .comparison = comparison,
      .judgement = &judgement,
      .key = by.text,
      .differ = by.text ? differs[by.number] : vprof_diff_whole,
   };
   g_autofree char *verdict = vprof_diff_verdict(comparison, &judgement);

   vprof_diff_findings(comparison, report.findings);
   vprof_diff_write(stdout, &report, table);

   bool saved = !html.text || vprof_page_save(html.text, "diff", write_json, &report, error);
   g_ptr_array_unref(report.findings[VPROF_OLD]);
   g_ptr_array_unref(report.findings[VPROF_NEW]);
   if (!saved)
      return false;

   if (verdict)
      vprof_say("%s", verdict);
   if (vprof_judgement_fails(&judgement))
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
   .examples = "Examples:\n"
               "  virglprof diff before.vprof after.vprof --by program\n"
               "  virglprof diff main.vprof branch.vprof --fail-above 10\n",
   .options = {options, vprof_row_options},
   .check = check,
   .run = run,
};
