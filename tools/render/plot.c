/* SPDX-License-Identifier: MIT */

#include "plot.h"

#include <inttypes.h>
#include <math.h>

#include "util/layout.h"

#define HEIGHT      12
#define AXIS_WIDTH  10
#define LABEL_EVERY 3

static const struct {
   const char *title;
   const char *column;
} series[] = {
   [VPROF_PLOTTED_TIME] = {"Frame time", "frame_ns"},
   [VPROF_PLOTTED_CPU] = {"CPU time a frame", "guest_ns"},
   [VPROF_PLOTTED_HOST] = {"Host CPU time a frame", "host_ns"},
   [VPROF_PLOTTED_GPU] = {"GPU time a frame", "gpu_ns"},
   [VPROF_PLOTTED_CALLS] = {"Calls a frame", "calls"},
   [VPROF_PLOTTED_DRAWS] = {"Draws a frame", "draws"},
};

/* Of some neighbouring frames. */
struct column {
   double sum;
   uint64_t count, peak, peak_frame;
};

static struct vprof_short_text
label_of(enum vprof_plotted plotted, double value)
{
   return plotted >= VPROF_PLOTTED_CALLS ? vprof_text_rate((uint64_t)llround(value * 10), 10)
                                         : vprof_text_duration((uint64_t)llround(value));
}

static void
add_point(struct column *column, const struct vprof_point *point)
{
   if (point->value == VPROF_NONE)
      return;
   if (!column->count++ || point->value > column->peak) {
      column->peak = point->value;
      column->peak_frame = point->frame;
   }
   column->sum += (double)point->value;
}

/* Solid up to the mean, and shaded from there to the peak. */
static const char *
cell_of(const struct column *column, double top, unsigned row)
{
   static const char *const eighths[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
   bool unicode = g_get_charset(NULL);
   double filled = column->count ? column->sum / (double)column->count / top * HEIGHT - row : 0;
   bool under_peak = (double)column->peak / top * HEIGHT - row >= 0.5;

   if (filled >= 1 || (filled >= 0.5 && !unicode))
      return unicode ? "█" : "#";
   if (filled > 0 && unicode && (row == 0 || filled >= 1.0 / 16) &&
       (double)column->peak / top * HEIGHT - row < 1.5)
      return eighths[MAX(lround(filled * 8), 1) - 1];
   if (under_peak)
      return unicode ? "░" : ":";
   return filled > 0 && row == 0 ? "_" : " ";
}

static void
draw(FILE *out, const GArray *points, enum vprof_plotted plotted, const struct column *all)
{
   const struct vprof_point *first = &g_array_index(points, struct vprof_point, 0);
   unsigned room = vprof_layout_columns(out) - AXIS_WIDTH - 2;
   unsigned each = (points->len + room - 1) / room;
   unsigned count = (points->len + each - 1) / each, repeat = room / count;
   g_autofree struct column *columns = g_new0(struct column, count);
   double top = (double)MAX(all->peak, 1);

   for (unsigned i = 0; i < points->len; i++)
      add_point(&columns[i / each], &first[i]);

   for (unsigned row = HEIGHT; row--;) {
      bool labelled = row % LABEL_EVERY == LABEL_EVERY - 1;
      g_autoptr(GString) line = g_string_new(NULL);

      g_string_printf(line, "%*s |", AXIS_WIDTH,
                      labelled ? label_of(plotted, top * (row + 1) / HEIGHT).text : "");
      for (unsigned i = 0; i < count * repeat; i++)
         g_string_append(line, cell_of(&columns[i / repeat], top, row));
      fprintf(out, "%s\n", g_strchomp(line->str));
   }

   g_autofree char *rule = g_strnfill((size_t)count * repeat, '-');
   g_autofree char *start = g_strdup_printf("frame %" PRIu64, first->frame);
   fprintf(out, "%*s +%s\n%*s  %s %*" PRIu64 "\n", AXIS_WIDTH, "0", rule, AXIS_WIDTH, "", start,
           (int)vprof_minus(strlen(rule), strlen(start) + 1), first[points->len - 1].frame);

   g_autofree char *key = g_strdup_printf(
      "A column is %u frames: solid up to their mean, shaded up to their most.", each);
   if (each > 1)
      vprof_text_wrap(out, "", AXIS_WIDTH + 2, key, vprof_layout_columns(out));
}

bool
vprof_plot_write(FILE *out, const GArray *points, enum vprof_plotted plotted,
                 const struct vprof_table_options *options, GError **error)
{
   struct column all = {0};

   for (unsigned i = 0; i < points->len; i++)
      add_point(&all, &g_array_index(points, struct vprof_point, i));
   if (!points->len)
      return vprof_fail(error,
                        "there is no whole frame to plot; frame 0 is plotted only if --frames "
                        "asks for it");
   if (!all.count)
      return vprof_fail(error, "there is nothing to plot: %s was not measured",
                        series[plotted].column);
   if (options->format != VPROF_FORMAT_TABLE) {
      const struct vprof_column columns[] = {
         {"frame", VPROF_CELL_ID, offsetof(struct vprof_point, frame), 0},
         {series[plotted].column, VPROF_CELL_COUNT, offsetof(struct vprof_point, value), 0},
         {0},
      };
      struct vprof_table_options unmatched = *options;

      unmatched.match = NULL;
      vprof_table_write(out, columns, points, &unmatched);
      return true;
   }

   g_autofree char *title =
      g_strdup_printf("%s%s%s: mean %s, most %s in frame %" PRIu64, series[plotted].title,
                      options->match ? ", matching " : "",
                      options->match ? g_regex_get_pattern(options->match) : "",
                      label_of(plotted, all.sum / (double)all.count).text,
                      label_of(plotted, (double)all.peak).text, all.peak_frame);
   vprof_text_headline(out, title, NULL);
   if (vprof_is_markdown())
      vprof_markdown_fence(out, true);
   draw(out, points, plotted, &all);
   if (vprof_is_markdown())
      vprof_markdown_fence(out, false);
   return true;
}
