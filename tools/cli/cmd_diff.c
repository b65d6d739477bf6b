/* SPDX-License-Identifier: MIT */

#include <math.h>

#include "render/diff_output.h"
#include "render/diff_words.h"
#include "render/export/page.h"
#include "table_options.h"
#include "util/output_file.h"

static const char *const keys[] = {"function", "program", "pass", "frame", "draw", NULL};
static const vprof_differ differs[] = {vprof_diff_functions, vprof_diff_programs, vprof_diff_passes,
                                       vprof_diff_frames, vprof_diff_draws};

static struct vprof_row_options rows;
static char *by, *fail_above, *html;

static const GOptionEntry entries[] = {
   VPROF_TEXT_OPTION("by", 0, &by, "KEY", "Compare each function, program, pass, frame or draw"),
   VPROF_TEXT_OPTION("fail-above", 0, &fail_above, "PERCENT",
                     "Exit with 3 if frames are slower by more than this, or a run crashed"),
   VPROF_HTML_OPTION(&html),
   VPROF_ROW_OPTIONS(rows),
   {0},
};

static const struct vprof_usage usage = {
   "OLD NEW",
   "Compares two captures or apitrace profiles, and says where the frame's change went.\n"
   "To tell a change from the noise between runs, record both with 'run --repeat 5'.",
   "Examples:\n"
   "  virglprof diff before.vprof after.vprof --by program\n"
   "  virglprof diff main.vprof branch.vprof --fail-above 10\n",
};

struct request {
   int key;        /* -1: the whole */
   double percent; /* or NAN */
   struct vprof_frame_range frames;
   struct vprof_table_options table;
};

static bool
parse_request(struct request *request, char **files, GError **error)
{
   char *end = NULL;

   if (g_strv_length(files) != 2)
      return vprof_fail(error, "name two captures or profiles: the old, then the new");
   if (!strcmp(files[0], "-") && !strcmp(files[1], "-"))
      return vprof_fail(error, "only one of the two can be standard input");

   request->percent = fail_above ? g_ascii_strtod(fail_above, &end) : NAN;
   if (end && (end == fail_above || (*end && strcmp(end, "%") != 0) ||
               !isfinite(request->percent) || request->percent < 0))
      return vprof_fail(error, "--fail-above takes a percentage from 0 up, not '%s'", fail_above);
   if (!vprof_cli_word("by", by, keys, &request->key, error) ||
       !vprof_row_options_parse(&rows, vprof_change_columns, &request->table, &request->frames,
                                error))
      return false;

   bool in_order = !by || !strcmp(by, "frame") || !strcmp(by, "draw");
   if (!request->table.sort && (!in_order || request->table.top))
      request->table.sort = vprof_column_find(vprof_change_columns, "size_ns", NULL);
   return true;
}

struct page {
   struct vprof_diff_report report;
   struct vprof_table_options table;
};

static void
write_json(FILE *out, const void *data)
{
   struct page page = *(const struct page *)data;

   page.report.for_page = true;
   page.table.format = VPROF_FORMAT_JSON;
   page.table.top = page.table.top ? MIN(page.table.top, VPROF_PAGE_ROWS) : VPROF_PAGE_ROWS;
   if (by && !page.table.sort)
      page.table.sort = vprof_column_find(vprof_change_columns, "size_ns", NULL);
   vprof_diff_write(out, &page.report, page.table);
}

/* Says why not. */
static bool
can_compare(const struct vprof_comparison *comparison)
{
   const struct vprof_runs *runs = comparison->runs;

   for (enum vprof_age age = 0; by && strcmp(by, "frame") != 0 && age < VPROF_AGES; age++) {
      if (vprof_comparison_context(comparison, age)->slow_ns != VPROF_NONE) {
         vprof_say("%s has the calls of only its slow frames, so only frames can be compared",
                   runs[age].profile->name);
         return false;
      }
   }

   /* A crash is a result, even one that left no frame. */
   if (!comparison->in_totals || (by && !fail_above) || runs[VPROF_OLD].profile->failed ||
       runs[VPROF_NEW].profile->failed)
      return true;
   vprof_say("%s has no timed frame, so there is no frame time to compare%s",
             runs[runs[VPROF_OLD].frames_timed > 0].profile->name,
             fail_above ? "" : "; --by function compares totals");
   return false;
}

static int
compare(const struct request *request, struct vprof_comparison *comparison)
{
   g_autoptr(GError) error = NULL;
   struct vprof_judgement judgement = vprof_judge(comparison, request->percent);
   struct vprof_diff_report report = {
      .comparison = comparison,
      .judgement = &judgement,
      .key = by,
      .differ = by ? differs[request->key] : vprof_diff_whole,
   };
   g_autofree char *verdict = vprof_diff_verdict(comparison, &judgement);

   vprof_diff_write(stdout, &report, request->table);
   if (html &&
       !vprof_page_save(html, "diff", write_json, &(struct page){report, request->table}, &error))
      return vprof_cli_failed(error, VPROF_EXIT_FAILURE);

   if (verdict)
      vprof_say("%s", verdict);
   if (vprof_judgement_fails(&judgement))
      return VPROF_EXIT_REGRESSION;
   return judgement.frame.metric || by ? VPROF_EXIT_SUCCESS : VPROF_EXIT_FAILURE;
}

int
vprof_diff_main(char **argv)
{
   g_autoptr(GError) error = NULL;
   g_auto(GStrv) files = vprof_cli_parse(argv, &usage, entries, &error);
   struct request request = {.key = -1, .frames = VPROF_ALL_FRAMES};

   if (!files || !parse_request(&request, files, &error))
      return vprof_cli_misused("diff", error, VPROF_EXIT_USAGE);
   if (!vprof_page_check(html, files, &error))
      return vprof_cli_failed(error, VPROF_EXIT_FAILURE);

   g_autoptr(vprof_profile) old = vprof_profile_open((char *[]){files[0], NULL}, &error);
   g_autoptr(vprof_profile) new =
      old ? vprof_profile_open((char *[]){files[1], NULL}, &error) : NULL;
   struct vprof_comparison comparison;
   if (!new || !vprof_comparison_init(&comparison, old, new, rows.context, request.frames, &error))
      return vprof_cli_failed(error, VPROF_EXIT_FAILURE);

   int status = can_compare(&comparison) ? compare(&request, &comparison) : VPROF_EXIT_FAILURE;
   vprof_comparison_finish(&comparison);
   return status;
}
