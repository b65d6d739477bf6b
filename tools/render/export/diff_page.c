/* SPDX-License-Identifier: MIT */

#include "diff_page.h"

#include "analysis/diff/diff_views.h"
#include "page.h"
#include "render/source.h"

/* Of each side, in the chart. Beyond so many frames, a point is the longest of several. */
#define MOST_RUNS   10
#define MOST_POINTS 1000
/* In a table that was not asked for. */
#define FURTHER_ROWS 100

struct diff_page {
   const struct vprof_diff_report *report;
   const struct vprof_table_options *options;
};

static void
write_result(FILE *out, struct vprof_diff_report report, struct vprof_table_options options)
{
   report.for_page = true;
   options.format = VPROF_FORMAT_JSON;
   options.top = options.top ? MIN(options.top, VPROF_PAGE_ROWS) : VPROF_PAGE_ROWS;
   if (report.key && !options.sort)
      options.sort = vprof_column_find(vprof_change_columns, "size_ns", NULL);
   vprof_diff_write(out, &report, options);
}

static void
write_further(FILE *out, struct vprof_diff_report report, const char *key, vprof_differ differ)
{
   if (differ == report.differ)
      return;
   report.key = key;
   report.differ = differ;
   fputc(',', out);
   write_result(out, report, (struct vprof_table_options){.top = FURTHER_ROWS});
}

static json_t *
frames_json(const struct vprof_runs *runs, unsigned step)
{
   json_t *all = json_array();

   for (const struct vprof_run *run = runs->of; run < runs->of + MIN(runs->count, MOST_RUNS);
        run++) {
      json_t *points = vprof_json_put(all, NULL, json_array());
      unsigned count = run->timed.numbers->len;

      for (unsigned first = 0; first < count; first += step) {
         double longest_ns = 0;

         for (unsigned i = first; i < MIN(first + step, count); i++)
            longest_ns = fmax(longest_ns, run->series[VPROF_SERIES_FRAME][i]);
         vprof_json_put(points, NULL, vprof_json_number((uint64_t)longest_ns));
      }
   }
   return all;
}

static void
write_json(FILE *out, const void *data)
{
   const struct diff_page *page = data;
   const struct vprof_comparison *comparison = page->report->comparison;
   const struct vprof_runs *runs = comparison->runs;
   /* Otherwise the two have other names for everything. */
   bool alike = vprof_have_same_sides(vprof_comparison_context(comparison, VPROF_OLD),
                                      vprof_comparison_context(comparison, VPROF_NEW));
   unsigned step = 1;

   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      for (unsigned i = 0; i < runs[age].count; i++)
         step = MAX(step, 1 + runs[age].of[i].timed.numbers->len / MOST_POINTS);
   }

   json_auto_t *source = vprof_source_json(vprof_comparison_context(comparison, VPROF_NEW));
   json_auto_t *frames =
      json_pack("{sI so so}", "step", (json_int_t)step, "old", frames_json(&runs[VPROF_OLD], step),
                "new", frames_json(&runs[VPROF_NEW], step));

   fputs("{\"source\": ", out);
   json_dumpf(source, out, 0);
   fputs(", \"frames\": ", out);
   json_dumpf(frames, out, 0);
   fputs(", \"results\": [", out);
   write_result(out, *page->report, *page->options);
   write_further(out, *page->report, NULL, vprof_diff_whole);
   for (unsigned i = 0; alike && vprof_diff_keys[i]; i++) {
      const struct vprof_diff_view *view = &vprof_diff_views[i];

      if (!view->in_order && vprof_diff_view_check(view, comparison, NULL))
         write_further(out, *page->report, vprof_diff_keys[i], view->differ);
   }
   fputs("]}", out);
}

bool
vprof_diff_page_save(const char *path, const struct vprof_diff_report *report,
                     const struct vprof_table_options *options, GError **error)
{
   return vprof_page_save(path, "diff", write_json, &(struct diff_page){report, options}, error);
}
