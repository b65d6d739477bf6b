/* SPDX-License-Identifier: MIT */

#include "diff_page.h"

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
write_further(FILE *out, const struct vprof_diff_report *report)
{
   const struct vprof_comparison *comparison = report->comparison;
   bool has_calls = true, has_samples = true;

   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      has_calls &= vprof_comparison_context(comparison, age)->slow_ns == VPROF_NONE;
      has_samples &= comparison->runs[age].profile->carriers->len > 0;
   }

   const struct {
      const char *key;
      vprof_differ differ;
      bool possible;
   } tables[] = {
      {NULL, vprof_diff_whole, true},
      {"function", vprof_diff_functions, has_calls},
      {"pass", vprof_diff_passes, has_calls},
      {"program", vprof_diff_programs, has_calls},
      {"symbol", vprof_diff_symbols, has_samples},
   };
   for (unsigned i = 0; i < G_N_ELEMENTS(tables); i++) {
      struct vprof_diff_report further = *report;

      if (!tables[i].possible || tables[i].differ == report->differ)
         continue;
      further.key = tables[i].key;
      further.differ = tables[i].differ;
      fputc(',', out);
      write_result(out, further, (struct vprof_table_options){.top = FURTHER_ROWS});
   }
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
   write_further(out, page->report);
   fputs("]}", out);
}

bool
vprof_diff_page_save(const char *path, const struct vprof_diff_report *report,
                     const struct vprof_table_options *options, GError **error)
{
   return vprof_page_save(path, "diff", write_json, &(struct diff_page){report, options}, error);
}
