/* SPDX-License-Identifier: MIT */

/* The summary's longest phases, and its hitches by cause. */

#include "analysis/views/views.h"
#include "model/symbols.h"
#include "phrases.h"
#include "summary_output.h"

#define PHASES_LISTED 5

static int
most_first(const void *a, const void *b, void *column)
{
   size_t offset = ((const struct vprof_column *)column)->offset;

   return vprof_value_compare((const char *)b + offset, (const char *)a + offset);
}

/* A copy of the rows that lead the view's ranking. */
static GArray *
leading(const struct vprof_view *view, GArray *rows, unsigned count)
{
   GArray *sorted = g_array_copy(rows);

   g_array_sort_with_data(sorted, most_first,
                          (void *)vprof_column_find(view->columns, view->rank_column, NULL));
   return g_array_set_size(sorted, MIN(sorted->len, count));
}

static void
put_rows(json_t *array, const struct vprof_view *view, GArray *rows, unsigned count)
{
   g_autoptr(GArray) sorted = leading(view, rows, count);

   for (unsigned i = 0; i < sorted->len; i++)
      vprof_json_put(array, NULL, vprof_row_json(view->columns, sorted->data + i * view->row_size));
}

void
vprof_summary_put_phases(json_t *root, const struct vprof_summary *summary, unsigned top)
{
   uint64_t wall_ns = summary->sums.total.frame_ns;

   put_rows(vprof_json_put(root, "phases", json_array()), &vprof_view_phase, summary->phases,
            MAX(top, PHASES_LISTED));
   put_rows(vprof_json_put(root, "hitches", json_array()), &vprof_view_hitch, summary->hitches,
            top);
   vprof_json_put_number(root, "hitch_count", wall_ns ? summary->hitches->len : VPROF_NONE);
   vprof_json_put(root, "hitch_share",
                  wall_ns ? json_real((double)summary->hitch_ns / (double)wall_ns) : json_null());
}

static void
write_phases(FILE *out, const struct vprof_summary *summary)
{
   g_autoptr(GArray) phases = leading(&vprof_view_phase, summary->phases, PHASES_LISTED);
   struct vprof_ranking rows = vprof_summary_ranking("Phase");

   for (unsigned i = 0; i < phases->len; i++) {
      const struct vprof_phase *phase = &g_array_index(phases, struct vprof_phase, i);
      g_autofree char *name =
         g_strdup_printf("phase %" PRIu64 ": context %" PRIu64 ", frames %" PRIu64 "-%" PRIu64,
                         phase->phase, phase->context, phase->first_frame, phase->last_frame);
      g_autoptr(GString) detail = g_string_new(NULL);

      vprof_phrase(detail, "%s fps", vprof_text_fps(phase->frame_ns).text);
      if (phase->limit_word)
         vprof_phrase(detail, "%s %.0f%%", phase->limit_word, 100 * phase->limit_share);
      vprof_summary_add_row(&rows, name, phase->wall_ns, detail->str);
   }
   vprof_ranking_write(out, &rows, "%s, by their time ('report --phase N' describes one)",
                       vprof_text_counted(summary->phases->len, "phase").text);
}

static void
write_hitches(FILE *out, const struct vprof_summary *summary)
{
   const GPtrArray *groups = summary->hitch_groups.entries;
   struct vprof_ranking rows = vprof_summary_ranking("Cause");

   for (unsigned i = 0; i < MIN(groups->len, VPROF_SUMMARY_TOP); i++) {
      const struct vprof_entry *group = groups->pdata[i];
      const char *limit = vprof_limit_word((enum vprof_limit)group->key.number);
      g_autoptr(GString) detail = g_string_new(limit);

      if (group->totals.calls == 1)
         vprof_phrase(detail, "frame %" PRIu64, group->frame);
      else
         vprof_phrase(detail, "%s frames", COUNT(group->totals.calls));
      vprof_summary_add_row(&rows, group->label ? group->label : "no one call", group->cost_ns,
                            detail->str);
      if (i == 0)
         vprof_summary_add_stack(&rows, summary, group->stack);
   }
   vprof_ranking_write(out, &rows,
                       "%s hitch%s, by the time lost: %s of all ('report --by hitch' lists them)",
                       COUNT(summary->hitches->len), summary->hitches->len == 1 ? "" : "es",
                       vprof_text_percent(summary->hitch_ns, summary->sums.total.frame_ns).text);
}

void
vprof_summary_write_phases(FILE *out, const struct vprof_summary *summary)
{
   if (summary->phases->len > 1)
      write_phases(out, summary);
   if (summary->hitches->len)
      write_hitches(out, summary);
   if (summary->phases->len > 1 || summary->hitches->len)
      vprof_text_gap(out);
}
