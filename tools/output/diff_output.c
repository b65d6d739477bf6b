/* SPDX-License-Identifier: MIT */

#include "diff_output.h"

#include <math.h>

#include "analysis/verdict.h"
#include "source.h"
#include "text.h"

#define COLUMN(name, type, member, flags)                                   \
   {                                                                        \
      name, VPROF_CELL_##type, offsetof(struct vprof_change, member), flags \
   }
#define OPTIONAL VPROF_COLUMN_OPTIONAL

const struct vprof_column vprof_change_columns[] = {
   COLUMN("frame", ID, frame, OPTIONAL),
   COLUMN("gl_call", ID, gl_call, OPTIONAL),
   COLUMN("program", ID, program, OPTIONAL),
   COLUMN("name", TEXT, name, OPTIONAL | VPROF_COLUMN_MATCHED),
   COLUMN("metric", TEXT, metric, VPROF_COLUMN_MATCHED),
   COLUMN("old_ns", NS, old_ns, 0),
   COLUMN("new_ns", NS, new_ns, 0),
   COLUMN("ratio", RATIO, ratio, 0),
   COLUMN("difference_ns", SIGNED_NS, difference_ns, 0),
   COLUMN("low_ns", SIGNED_NS, low_ns, OPTIONAL),
   COLUMN("high_ns", SIGNED_NS, high_ns, OPTIONAL),
   COLUMN("significant", FLAG, significant, 0),
   COLUMN("size_ns", NS, size_ns, VPROF_COLUMN_HIDDEN),
   COLUMN("old_program", ID, old_program, OPTIONAL),
   COLUMN("program_hash", TEXT, program_hash, VPROF_COLUMN_DETAIL | VPROF_COLUMN_MATCHED),
   COLUMN("note", TEXT, note, OPTIONAL),
   {0},
};

static char *
readable(const json_t *value)
{
   if (json_is_string(value))
      return g_strdup(json_string_value(value));
   if (json_is_integer(value))
      return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
   if (json_is_boolean(value))
      return g_strdup(json_is_true(value) ? "on" : "off");
   return g_strdup("none");
}

static void
warn_if_unequal(GPtrArray *warnings, const char *what, const char *old, const char *new)
{
   if (strcmp(old, new) != 0)
      g_ptr_array_add(warnings, g_strdup_printf("The %s differs: %s, then %s.", what, old, new));
}

static void
warn_if_member_differs(GPtrArray *warnings, const char *what, json_t *const objects[VPROF_AGES],
                       const char *key)
{
   g_autofree char *old = readable(json_object_get(objects[VPROF_OLD], key));
   g_autofree char *new = readable(json_object_get(objects[VPROF_NEW], key));

   warn_if_unequal(warnings, what, old, new);
}

static char *
resolution_of(const struct vprof_context *context)
{
   return g_strdup_printf("%" G_GUINT64_FORMAT "x%" G_GUINT64_FORMAT, context->width,
                          context->height);
}

static void
warn_of_setups(GPtrArray *warnings, const struct vprof_context *const contexts[VPROF_AGES],
               json_t *const sources[VPROF_AGES])
{
   json_t *options[] = {json_object_get(sources[VPROF_OLD], "options"),
                        json_object_get(sources[VPROF_NEW], "options")};
   g_autofree char *old_size = resolution_of(contexts[VPROF_OLD]);
   g_autofree char *new_size = resolution_of(contexts[VPROF_NEW]);
   const char *key;
   json_t *value;

   if (!contexts[VPROF_OLD]->apitrace != !contexts[VPROF_NEW]->apitrace) {
      g_ptr_array_add(warnings,
                      g_strdup("One is an apitrace profile and one a capture. A profile "
                               "times GL calls, and a capture the driver's part of them."));
      return;
   }

   const struct vprof_imported_trace *old = contexts[VPROF_OLD]->apitrace,
                                     *new = contexts[VPROF_NEW]->apitrace;
   if (old && old->cpu.timed &&
       new->cpu.timed &&vprof_trace_is_filtered(old) != vprof_trace_is_filtered(new))
      g_ptr_array_add(
         warnings, g_strdup_printf("The %s has no call under 1 us, so it seems to have been made "
                                   "without --min-cpu-time=0, and its sums are too low.",
                                   vprof_trace_is_filtered(old) ? "old" : "new"));

   warn_if_member_differs(warnings, "host's renderer", sources, "host_renderer");
   warn_if_member_differs(warnings, "guest's renderer", sources, "guest_renderer");
   warn_if_member_differs(warnings, "transport", sources, "transport");
   warn_if_unequal(warnings, "resolution", old_size, new_size);
   json_object_foreach (options[VPROF_NEW], key, value) {
      g_autofree char *what = g_strdelimit(g_strdup_printf("option %s", key), "_", '-');
      warn_if_member_differs(warnings, what, options, key);
   }
}

static void
add_warnings(GPtrArray *warnings, const struct vprof_diff_report *report,
             json_t *const sources[VPROF_AGES])
{
   const struct vprof_comparison *comparison = report->comparison;

   warn_of_setups(warnings, comparison->contexts, sources);
   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      g_autoptr(GPtrArray) losses = vprof_losses(report->profiles[age], comparison->contexts[age]);

      for (unsigned i = 0; i < losses->len; i++)
         g_ptr_array_add(warnings,
                         g_strdup_printf("In the %s: %s", age == VPROF_OLD ? "old" : "new",
                                         (const char *)losses->pdata[i]));
   }
   if (comparison->in_totals)
      g_ptr_array_add(warnings, g_strdup("One has no timed frame, so the figures are totals, and "
                                         "their noise is not known."));
}

static char *
headline_of(const struct vprof_change *frame)
{
   const char *noise = frame->significant == VPROF_NONE
                          ? "There are too few frames to know the noise."
                       : frame->significant ? "That is beyond the noise."
                                            : "That is within the noise.";

   if (!frame->difference_ns)
      return g_strdup_printf("The mean frame takes %s in both.",
                             vprof_text_duration(frame->new_ns).text);
   return g_strdup_printf("The mean frame is %.1f%% %s: from %s to %s. %s",
                          100 * fabs(frame->ratio - 1), frame->ratio > 1 ? "longer" : "shorter",
                          vprof_text_duration(frame->old_ns).text,
                          vprof_text_duration(frame->new_ns).text, noise);
}

static void
write_head(FILE *out, const struct vprof_diff_report *report)
{
   const struct vprof_comparison *comparison = report->comparison;

   if (report->frame_time) {
      g_autofree char *headline = headline_of(report->frame_time);
      vprof_text_headline(out, headline, NULL);
      fputc('\n', out);
   }
   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      g_autofree char *text = g_strdup_printf(
         "%s: %s", report->profiles[age]->name,
         vprof_text_counted(comparison->timed[age].numbers->len, "timed frame").text);
      vprof_text_field(out, age == VPROF_OLD ? "Old" : "New", text);
   }
   fputc('\n', out);
}

static json_t *
about_json(const struct vprof_diff_report *report, json_t *const sources[VPROF_AGES],
           const GPtrArray *warnings)
{
   json_t *about = json_object();

   vprof_json_put_text(about, "by", report->key);
   vprof_json_put(about, "frame_time",
                  report->frame_time ? vprof_row_json(vprof_change_columns, report->frame_time)
                                     : json_null());
   vprof_json_put(about, "regression", json_boolean(report->regression));
   vprof_json_put(about, "paired", json_boolean(report->comparison->paired));
   vprof_json_put_text(about, "gpu_timing",
                       vprof_context_timing_word(report->comparison->contexts[VPROF_NEW]));
   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      json_t *run = vprof_json_put(about, age == VPROF_OLD ? "old" : "new", json_object());

      vprof_json_put_text(run, "file", report->profiles[age]->name);
      vprof_json_put_number(run, "frames_timed", report->comparison->timed[age].numbers->len);
      json_object_set(run, "source", sources[age]);
   }
   vprof_json_put(about, "warnings", vprof_json_texts(warnings));

   g_autofree char *headline = report->frame_time ? headline_of(report->frame_time) : NULL;
   vprof_json_put_text(about, "sentence", headline);
   return about;
}

struct rows {
   struct vprof_table *table;
   uint64_t count;
};

static void
add_row(void *data, const struct vprof_change *change)
{
   struct rows *rows = data;

   vprof_table_add(rows->table, change);
   rows->count++;
}

void
vprof_diff_write(FILE *out, const struct vprof_diff_report *report,
                 struct vprof_table_options options)
{
   struct vprof_comparison *comparison = report->comparison;
   g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
   json_t *sources[] = {vprof_source_json(comparison->contexts[VPROF_OLD]),
                        vprof_source_json(comparison->contexts[VPROF_NEW])};

   add_warnings(warnings, report, sources);
   options.about = about_json(report, sources, warnings);
   if (options.format == VPROF_FORMAT_TABLE)
      write_head(out, report);

   struct rows rows = {
      vprof_table_begin(out, vprof_change_columns, sizeof(struct vprof_change), &options), 0};
   report->differ(comparison, add_row, &rows);
   if (!rows.count)
      g_ptr_array_add(warnings, g_strdup("The two have no cost of this kind in common."));
   if (comparison->unmatched)
      g_ptr_array_add(warnings,
                      g_strdup_printf("%s in only one of the two, and left out.",
                                      vprof_text_counted(comparison->unmatched, report->key).text));
   if (report->for_page && rows.count > options.top)
      g_ptr_array_add(warnings, g_strdup_printf("The page has at most %s.",
                                                vprof_text_counted(options.top, "row").text));

   /* In time for a table that is sorted or short, which has not begun. */
   vprof_json_put(options.about, "warnings", vprof_json_texts(warnings));
   if (!vprof_table_end(rows.table) && rows.count)
      g_ptr_array_add(warnings, g_strdup("No row is left after --match."));
   fflush(out);
   if (!report->for_page)
      vprof_say_each(warnings);

   json_decref(options.about);
   json_decref(sources[VPROF_OLD]);
   json_decref(sources[VPROF_NEW]);
}
