/* SPDX-License-Identifier: MIT */

#include "analysis/verdict.h"
#include "analysis/views.h"
#include "cli.h"
#include "output/summary_output.h"

static const struct vprof_view *const views[] = {
   &vprof_view_frame,   &vprof_view_call,    &vprof_view_draw, &vprof_view_function,
   &vprof_view_program, &vprof_view_group,   &vprof_view_pass, &vprof_view_submit,
   &vprof_view_stall,   &vprof_view_context,
};

static struct {
   char *by, *top, *sort, *frames, *match, *context, *format;
} given;

static const GOptionEntry entries[] = {
   VPROF_TEXT_OPTION(
      "by", 0, &given.by, "KEY",
      "A table by frame, call, draw, function, program, group, pass, submit, stall or context"),
   VPROF_TEXT_OPTION("top", 0, &given.top, "N", "Only the N dearest rows"),
   VPROF_TEXT_OPTION("sort", 0, &given.sort, "COLUMN", "Order the rows by this column"),
   VPROF_TEXT_OPTION("frames", 0, &given.frames, "FIRST-LAST", "Only these frames"),
   VPROF_TEXT_OPTION("match", 0, &given.match, "REGEX",
                     "Only rows with a name, label or group that matches"),
   VPROF_TEXT_OPTION("context", 0, &given.context, "[PID:]N",
                     "This context; the summary's default is the one with most frames"),
   VPROF_TEXT_OPTION("format", 0, &given.format, "FORMAT", "table (default), csv or json"),
   {0},
};

static const struct vprof_usage usage = {
   "FILE...",
   "Prints a capture's summary, or with --by, a table.",
   "Examples:\n"
   "  virglprof report virglprof.vprof\n"
   "  virglprof report virglprof.vprof --by stall --top 10\n"
   "  virglprof report virglprof.vprof --by draw --frames 100 --format csv\n",
};

struct request {
   const struct vprof_view *view; /* NULL: the summary */
   struct vprof_frame_range frames;
   struct vprof_table_options table;
};

static bool
parse_table_options(struct request *request, GError **error)
{
   struct vprof_table_options *table = &request->table;

   if (!request->view) {
      const char *stray = given.top ? "top" : given.sort ? "sort" : given.match ? "match" : NULL;
      return !stray || vprof_fail(error, "--%s applies to a table; choose one with --by", stray);
   }
   if (given.top && (!vprof_parse_count(given.top, &table->top) || !table->top))
      return vprof_fail(error, "--top takes a number from 1 up, not '%s'", given.top);
   if (given.sort) {
      table->sort = vprof_column_find(request->view->columns, given.sort, error);
      if (!table->sort)
         return false;
   }
   if (given.match) {
      if (!g_utf8_validate(given.match, -1, NULL))
         return vprof_fail(error, "--match takes UTF-8 text");
      table->match = g_regex_new(given.match, G_REGEX_OPTIMIZE, 0, error);
      g_prefix_error(error, "--match: ");
   }
   return !given.match || table->match;
}

static bool
parse_request(struct request *request, GError **error)
{
   const char *keys[G_N_ELEMENTS(views) + 1] = {0};
   int view = -1, format = VPROF_FORMAT_TABLE;

   for (unsigned i = 0; i < G_N_ELEMENTS(views); i++)
      keys[i] = views[i]->key;
   if (!vprof_cli_word("by", given.by, keys, &view, error) ||
       !vprof_cli_word("format", given.format, vprof_format_words, &format, error) ||
       !vprof_cli_frames(given.frames, &request->frames, error))
      return false;

   request->view = view >= 0 ? views[view] : NULL;
   request->table.format = (enum vprof_format)format;
   return parse_table_options(request, error);
}

/* The GPU's time where the rows have it, else the host's, else the guest's. */
static void
choose_order(struct request *request, const struct vprof_context *context)
{
   const struct vprof_view *view = request->view;
   struct vprof_table_options *table = &request->table;

   if (table->sort || (view->order == VPROF_VIEW_IN_ORDER && !table->top))
      return;

   bool by_gpu = context->samples[VPROF_SAMPLE_VALID] &&
                 (view->of_passes || vprof_context_times_draws(context));
   const char *name = by_gpu ? "gpu_ns" : context->host.present ? "host_ns" : "guest_ns";
   const struct vprof_column *steady =
      by_gpu ? vprof_column_find(view->columns, "steady_gpu_ns", NULL) : NULL;

   table->tiebreak =
      vprof_column_find(view->columns, view->rank_column ? view->rank_column : name, NULL);
   table->sort = steady ? steady : table->tiebreak;
}

static GPtrArray *
table_notes(const struct vprof_view *view, const struct vprof_profile *profile,
            const struct vprof_context *context)
{
   GPtrArray *notes = vprof_caveats(profile, context);
   bool has_gpu = vprof_column_find(view->columns, "gpu_ns", NULL);

   if (view->of_calls && context->level == VPROF_LEVEL_FRAMES)
      g_ptr_array_add(
         notes,
         g_strdup("This capture holds frames only. Record with --record calls for this table."));
   else if (has_gpu && context->timing == VPROF_TIMING_PASS && !view->of_passes)
      g_ptr_array_add(
         notes,
         g_strdup(
            "The GPU was timed by pass, which is never divided among "
            "calls. See --by pass, record with --gpu-timing serial, or use 'virglprof shaders'."));
   else if (has_gpu && context->timing == VPROF_TIMING_PASS)
      g_ptr_array_add(
         notes, g_strdup("The GPU was timed by pass, which is approximate where passes overlap."));
   else if (has_gpu && context->timing == VPROF_TIMING_SERIAL)
      g_ptr_array_add(
         notes, g_strdup("The GPU was timed in serial, so the draws' sum is not the frame time."));
   else if (has_gpu && context->timing == VPROF_TIMING_DRAW)
      g_ptr_array_add(notes, g_strdup("The GPU was timed by draw."));
   return notes;
}

static json_t *
describe_table(const struct request *request, const struct vprof_selection *selection,
               const struct vprof_context *context, const GPtrArray *notes)
{
   uint64_t dropped = 0, invalid = 0;
   bool truncated = false;
   json_t *texts = json_array();

   for (unsigned i = 0; i < selection->context_count; i++) {
      dropped += selection->contexts[i]->records_dropped;
      invalid += vprof_context_invalid_samples(selection->contexts[i]);
      truncated |= vprof_context_is_truncated(selection->profile, selection->contexts[i]);
   }
   for (unsigned i = 0; i < notes->len; i++)
      json_array_append_new(texts, vprof_json_text(notes->pdata[i]));

   return json_pack("{ss, ss?, ss, ss?, so, so, sb, so}", "by", request->view->key, "gpu_timing",
                    vprof_context_timing_word(context), "sides", vprof_sides(context), "sorted_by",
                    request->table.sort ? request->table.sort->name : NULL, "records_dropped",
                    vprof_json_number(dropped), "samples_invalid", vprof_json_number(invalid),
                    "truncated", truncated, "notes", texts);
}

static void
print_table(struct request *request, const struct vprof_profile *profile,
            const struct vprof_context *context)
{
   const struct vprof_view *view = request->view;
   struct vprof_selection selection = {profile, &context, 1, request->frames};
   g_autoptr(GPtrArray) notes = table_notes(view, profile, context);

   if (!given.context) {
      selection.contexts = (const struct vprof_context *const *)profile->contexts->pdata;
      selection.context_count = profile->contexts->len;
   }
   choose_order(request, context);
   request->table.about = describe_table(request, &selection, context, notes);

   struct vprof_table *table =
      vprof_table_begin(stdout, view->columns, view->row_size, &request->table);
   view->fill(table, &selection);
   uint64_t rows = vprof_table_end(table);
   json_decref(request->table.about);

   if (request->table.format == VPROF_FORMAT_JSON)
      return;
   fflush(stdout);
   if (!rows && (given.match || given.frames))
      vprof_say("no row is left after --%s", given.match ? "match" : "frames");
   for (unsigned i = 0; i < notes->len; i++)
      vprof_say("%s", (const char *)notes->pdata[i]);
}

int
vprof_report_main(char **argv)
{
   g_autoptr(GError) error = NULL;
   g_auto(GStrv) files = vprof_cli_parse(argv, &usage, entries, &error);
   struct request request = {.frames = VPROF_ALL_FRAMES};

   if (files && !files[0])
      vprof_fail(&error, "name a capture to report on, such as virglprof.vprof");
   if (error || !parse_request(&request, &error))
      return vprof_cli_misused("report", error, VPROF_EXIT_USAGE);

   g_autoptr(vprof_profile) profile = vprof_profile_open(files, &error);
   const struct vprof_context *context =
      profile ? vprof_profile_choose(profile, given.context, &error) : NULL;
   if (!context)
      return vprof_cli_failed(error, VPROF_EXIT_FAILURE);

   if (request.view) {
      print_table(&request, profile, context);
   } else {
      struct vprof_summary summary;
      vprof_summary_init(&summary, profile, context, request.frames);
      vprof_summary_write(stdout, &summary, request.table.format);
      vprof_summary_finish(&summary);
   }
   return VPROF_EXIT_SUCCESS;
}
