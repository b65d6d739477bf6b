/* SPDX-License-Identifier: MIT */

#include "analysis/verdict.h"
#include "analysis/views.h"
#include "render/plot.h"
#include "render/source.h"
#include "render/summary_output.h"
#include "table_options.h"
#include "util/text.h"

static const struct vprof_view *const views[] = {
   &vprof_view_frame,   &vprof_view_call,    &vprof_view_draw, &vprof_view_function,
   &vprof_view_program, &vprof_view_group,   &vprof_view_pass, &vprof_view_submit,
   &vprof_view_stall,   &vprof_view_context,
};

static const struct {
   const char *option, *column;
} thresholds[VPROF_MAX_THRESHOLDS] = {
   {"min-cpu", "guest_ns"}, {"min-host", "host_ns"}, {"min-gpu", "gpu_ns"}};

static struct vprof_row_options given;
static char *by, *plot, *at_least[VPROF_MAX_THRESHOLDS];

static const GOptionEntry entries[] = {
   VPROF_TEXT_OPTION(
      "by", 0, &by, "KEY",
      "A table by frame, call, draw, function, program, group, pass, submit, stall or context"),
   VPROF_TEXT_OPTION("plot", 0, &plot, "FIGURE",
                     "A chart of each frame's time, cpu, host, gpu, calls or draws"),
   VPROF_TEXT_OPTION("min-cpu", 0, &at_least[0], "TIME",
                     "Only rows with this much guest CPU time or more, such as 50us"),
   VPROF_TEXT_OPTION("min-host", 0, &at_least[1], "TIME", "The same for the host's CPU"),
   VPROF_TEXT_OPTION("min-gpu", 0, &at_least[2], "TIME", "The same for the GPU"),
   VPROF_ROW_OPTIONS(given),
   {0},
};

static const struct vprof_usage usage = {
   "FILE...",
   "Prints the summary of a capture or an apitrace profile, or a table, or a chart.",
   "Examples:\n"
   "  virglprof report virglprof.vprof\n"
   "  virglprof report virglprof.vprof --by stall --top 10\n"
   "  virglprof report game.prof.xz --by call --frames 100-110 --min-gpu 1ms\n"
   "  virglprof report game.prof.xz --plot calls --match glDraw\n",
};

struct request {
   const struct vprof_view *view; /* NULL: the summary, or a chart */
   int plotted;
   struct vprof_frame_range frames;
   struct vprof_table_options table;
};

static bool
check_choices(const struct request *request, GError **error)
{
   const char *stray = given.top ? "top" : given.sort ? "sort" : NULL;

   for (unsigned i = 0; i < VPROF_MAX_THRESHOLDS; i++)
      stray = at_least[i] ? thresholds[i].option : stray;
   if (given.match && !plot)
      stray = "match";

   if (by && plot)
      return vprof_fail(error, "--by gives a table and --plot a chart; choose one");
   if (plot && given.match && request->plotted == VPROF_PLOTTED_TIME)
      return vprof_fail(error,
                        "--match chooses calls, so it goes with --plot cpu, host, gpu, calls "
                        "or draws");
   return by || !stray || vprof_fail(error, "--%s applies to a table; choose one with --by", stray);
}

static bool
parse_request(struct request *request, GError **error)
{
   const char *keys[G_N_ELEMENTS(views) + 1] = {0};
   struct vprof_table_options *table = &request->table;
   int view = -1;

   for (unsigned i = 0; i < G_N_ELEMENTS(views); i++)
      keys[i] = views[i]->key;
   if (!vprof_cli_word("by", by, keys, &view, error) ||
       !vprof_cli_word("plot", plot, vprof_plotted_words, &request->plotted, error) ||
       !check_choices(request, error))
      return false;

   request->view = view >= 0 ? views[view] : NULL;
   for (unsigned i = 0; request->view && i < VPROF_MAX_THRESHOLDS; i++) {
      if (!at_least[i])
         continue;
      table->at_least[i].column =
         vprof_column_find(request->view->columns, thresholds[i].column, error);
      if (!table->at_least[i].column ||
          !vprof_cli_duration(thresholds[i].option, at_least[i], &table->at_least[i].ns, error))
         return false;
   }
   return vprof_row_options_parse(&given, request->view ? request->view->columns : NULL, table,
                                  &request->frames, error);
}

/* The GPU's time where the rows have it, else the host's, else the guest's. */
static void
choose_order(struct request *request, const struct vprof_recorded_context *context)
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

   table->tiebreaks[0] =
      vprof_column_find(view->columns, view->rank_column ? view->rank_column : name, NULL);
   table->sort = steady ? steady : table->tiebreaks[0];
   table->tiebreaks[1] = vprof_column_find(view->columns, "guest_ns", NULL);
}

static GPtrArray *
table_notes(const struct vprof_view *view, const struct vprof_profile *profile,
            const struct vprof_recorded_context *context)
{
   GPtrArray *notes = vprof_caveats(profile, context);
   bool has_gpu = vprof_column_find(view->columns, "gpu_ns", NULL);

   if (context->apitrace) {
      if (view == &vprof_view_submit || view == &vprof_view_stall || view == &vprof_view_group)
         g_ptr_array_add(notes,
                         g_strdup_printf("An apitrace profile knows of no %ss. 'virglprof run' on "
                                         "the trace records them.",
                                         view->key));
      if (view == &vprof_view_program)
         g_ptr_array_add(notes,
                         g_strdup("A program's times include every call made while it was in "
                                  "use, clears too."));
   } else if (view->of_calls && context->level == VPROF_LEVEL_FRAMES)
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
               const struct vprof_recorded_context *context, const GPtrArray *notes)
{
   uint64_t dropped = 0, invalid = 0;
   bool truncated = false;

   for (unsigned i = 0; i < selection->context_count; i++) {
      dropped += selection->contexts[i]->records_dropped;
      invalid += vprof_context_invalid_samples(selection->contexts[i]);
      truncated |= vprof_context_is_truncated(selection->profile, selection->contexts[i]);
   }

   return json_pack("{ss, ss?, ss, ss?, so, so, sb, so}", "by", request->view->key, "gpu_timing",
                    vprof_context_timing_word(context), "sides", vprof_sides(context), "sorted_by",
                    request->table.sort ? request->table.sort->name : NULL, "records_dropped",
                    vprof_json_number(dropped), "samples_invalid", vprof_json_number(invalid),
                    "truncated", truncated, "notes", vprof_json_texts(notes));
}

/* It goes first, and not among the notes, since it changes what all the rest means. */
static void
tell_ending(struct request *request, const struct vprof_profile *profile,
            const struct vprof_recorded_context *context)
{
   g_autofree char *sentence = vprof_ending_sentence(profile, context);

   vprof_ending_put(request->table.about, profile, context);
   if (sentence && request->table.format == VPROF_FORMAT_TABLE)
      vprof_text_headline(stdout, sentence, NULL);
   else if (sentence && request->table.format == VPROF_FORMAT_CSV)
      vprof_say("%s", sentence);
}

static void
print_table(struct request *request, const struct vprof_profile *profile,
            const struct vprof_recorded_context *context)
{
   const struct vprof_view *view = request->view;
   struct vprof_selection selection = {profile, &context, 1, request->frames};
   g_autoptr(GPtrArray) notes = table_notes(view, profile, context);

   if (!given.context) {
      selection.contexts = (const struct vprof_recorded_context *const *)profile->contexts->pdata;
      selection.context_count = profile->contexts->len;
   }
   choose_order(request, context);
   request->table.about = describe_table(request, &selection, context, notes);
   tell_ending(request, profile, context);

   struct vprof_table *table =
      vprof_table_begin(stdout, view->columns, view->row_size, &request->table);
   view->fill(table, &selection);
   uint64_t rows = vprof_table_end(table);
   json_decref(request->table.about);

   if (request->table.format == VPROF_FORMAT_JSON)
      return;
   fflush(stdout);

   const char *filter = given.match ? "match" : given.frames ? "frames" : NULL;
   for (unsigned i = 0; i < VPROF_MAX_THRESHOLDS; i++)
      filter = at_least[i] ? thresholds[i].option : filter;
   if (!rows && filter)
      vprof_say("no row is left after --%s", filter);
   vprof_say_each(notes);
}

/* Frame 0 holds the start-up, which would flatten all the rest. */
static bool
print_plot(struct request *request, const struct vprof_profile *profile,
           const struct vprof_recorded_context *context, GError **error)
{
   struct vprof_frame_range frames = {given.frames ? request->frames.first : 1,
                                      request->frames.last};
   enum vprof_plotted plotted = (enum vprof_plotted)request->plotted;
   g_autoptr(GArray) points = vprof_frame_series(context, plotted, frames, request->table.match);
   g_autoptr(GPtrArray) notes = vprof_losses(profile, context);

   request->table.about =
      json_pack("{ss, ss?, so}", "plot", plot, "gpu_timing", vprof_context_timing_word(context),
                "notes", vprof_json_texts(notes));
   tell_ending(request, profile, context);
   bool drawn = vprof_plot_write(stdout, points, plotted, &request->table, error);
   json_decref(request->table.about);

   fflush(stdout);
   if (drawn && request->table.format != VPROF_FORMAT_JSON)
      vprof_say_each(notes);
   return drawn;
}

int
vprof_report_main(char **argv)
{
   g_autoptr(GError) error = NULL;
   g_auto(GStrv) files = vprof_cli_parse(argv, &usage, entries, &error);
   struct request request = {.frames = VPROF_ALL_FRAMES};

   if (files && !files[0])
      vprof_fail(&error, "name a capture or a profile to report on, such as virglprof.vprof");
   if (error || !parse_request(&request, &error))
      return vprof_cli_misused("report", error, VPROF_EXIT_USAGE);

   g_autoptr(vprof_profile) profile = vprof_profile_open(files, &error);
   const struct vprof_recorded_context *context =
      profile ? vprof_profile_choose(profile, given.context, &error) : NULL;
   if (!context)
      return vprof_cli_failed(error, VPROF_EXIT_FAILURE);

   if (request.view) {
      print_table(&request, profile, context);
   } else if (plot) {
      if (!print_plot(&request, profile, context, &error))
         return vprof_cli_failed(error, VPROF_EXIT_FAILURE);
   } else {
      struct vprof_summary summary;
      vprof_summary_init(&summary, profile, context, request.frames);
      vprof_summary_write(stdout, &summary, request.table.format);
      vprof_summary_finish(&summary);
   }
   return VPROF_EXIT_SUCCESS;
}
