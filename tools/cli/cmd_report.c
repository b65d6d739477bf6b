/* SPDX-License-Identifier: MIT */

#include "analysis/findings/findings.h"
#include "analysis/views/views.h"
#include "model/packages.h"
#include "model/phases.h"
#include "render/plot.h"
#include "render/source.h"
#include "render/summary_output.h"
#include "sources/open.h"
#include "table_options.h"
#include "util/text.h"

static const struct {
   const char *option, *column;
} thresholds[VPROF_MAX_THRESHOLDS] = {
   {"min-cpu", "guest_ns"}, {"min-host", "host_ns"}, {"min-gpu", "gpu_ns"}};

static struct vprof_option_value by, plot, phase, hitches, at_least[VPROF_MAX_THRESHOLDS];
static const struct vprof_view *view; /* NULL: the summary, or a chart */
static struct vprof_table_options table;

static const struct vprof_command_option options[] = {
   VPROF_OWN_OPTION(&by, "by", WORD, "KEY", "A table by %s", .words = vprof_view_words,
                    .fallback = VPROF_NONE),
   VPROF_OWN_OPTION(&plot, "plot", WORD, "FIGURE", "A chart of each frame's %s",
                    .words = vprof_plotted_words, .fallback = VPROF_NONE),
   VPROF_OWN_OPTION(&phase, "phase", NUMBER, "N", "Only the frames of this phase"),
   VPROF_OWN_OPTION(&hitches, "hitches", FLAG, NULL, "Only the frames that are hitches"),
   VPROF_TIME_OPTION(&at_least[0], "min-cpu",
                     "Only rows with this much guest CPU time or more, such as 50us"),
   VPROF_TIME_OPTION(&at_least[1], "min-host", "The same for the host's CPU"),
   VPROF_TIME_OPTION(&at_least[2], "min-gpu", "The same for the GPU"),
   {0},
};

/* The last that was given, or else the other option. */
static const char *
threshold_or(const char *option)
{
   for (unsigned i = 0; i < VPROF_MAX_THRESHOLDS; i++)
      option = at_least[i].text ? thresholds[i].option : option;
   return option;
}

static bool
check_choices(GError **error)
{
   const char *misplaced = threshold_or(vprof_rows.top.text    ? "top"
                                        : vprof_rows.sort.text ? "sort"
                                                               : NULL);

   if (vprof_rows.match.text && !plot.text)
      misplaced = "match";

   if (by.text && plot.text)
      return vprof_fail(error, "--by gives a table and --plot a chart; choose one");
   if (phase.text && (vprof_rows.frames.text || vprof_rows.context.text))
      return vprof_fail(error, "--phase chooses a context and its frames, so it takes no --%s",
                        vprof_rows.frames.text ? "frames" : "context");
   if (hitches.number && plot.text)
      return vprof_fail(error, "--hitches goes with the summary or a table, and not with --plot");
   if (vprof_rows.match.text && plot.number == VPROF_PLOTTED_TIME)
      return vprof_fail(error,
                        "--match chooses calls, so it goes with --plot cpu, host, gpu, calls "
                        "or draws");
   return by.text || !misplaced ||
          vprof_fail(error, "--%s applies to a table; choose one with --by", misplaced);
}

static bool
check(const struct vprof_invocation *invocation, GError **error)
{
   if (!invocation->operands[0])
      return vprof_fail(error, "name a capture or a profile to report on, such as virglprof.vprof");
   if (!check_choices(error))
      return false;

   view = by.text ? vprof_views[by.number] : NULL;
   for (unsigned i = 0; view && i < VPROF_MAX_THRESHOLDS; i++) {
      if (!at_least[i].text)
         continue;
      table.at_least[i].ns = at_least[i].number;
      table.at_least[i].column = vprof_column_find(view->columns, thresholds[i].column, error);
      if (!table.at_least[i].column)
         return false;
   }
   return vprof_row_options_apply(view ? view->columns : NULL, &table, error);
}

/* The GPU's time where the rows have it, else the host's, else the guest's. */
static void
choose_order(const struct vprof_recorded_context *context)
{
   if (table.sort || (!view->ranked && !table.top))
      return;

   bool by_gpu = context->samples[VPROF_SAMPLE_VALID] &&
                 (view->of_passes || vprof_context_times_draws(context));
   const char *name = by_gpu ? "gpu_ns" : context->host.present ? "host_ns" : "guest_ns";
   const struct vprof_column *steady =
      by_gpu ? vprof_column_find(view->columns, "steady_gpu_ns", NULL) : NULL;

   table.tiebreaks[0] =
      vprof_column_find(view->columns, view->rank_column ? view->rank_column : name, NULL);
   table.sort = steady ? steady : table.tiebreaks[0];
   table.tiebreaks[1] = vprof_column_find(view->columns, "guest_ns", NULL);
}

static GPtrArray *
table_notes(const struct vprof_profile *profile, const struct vprof_recorded_context *context)
{
   static const char *const timers[] = {
      [VPROF_TIMING_PASS] = "by pass, which is approximate where passes overlap",
      [VPROF_TIMING_DRAW] = "by draw",
      [VPROF_TIMING_SERIAL] = "in serial, so the draws' sum is not the frame time",
   };
   GPtrArray *notes = vprof_caveats(profile, context);
   bool has_gpu = vprof_column_find(view->columns, "gpu_ns", NULL);

   if (!context->source->sees_driver) {
      if (view->profile_note)
         vprof_note(notes, "%s", view->profile_note);
   } else if (view->sample) {
      for (enum vprof_cpu_side side = 0; side < VPROF_CPU_SIDES; side++) {
         const char *how = vprof_how_to_sample(context, side);
         if (how)
            vprof_note(notes, "%s", how);
      }
   } else if (view->of_calls && context->level == VPROF_LEVEL_FRAMES) {
      vprof_note(notes,
                 "This capture holds frames only. Record with --record calls for this table.");
   } else if (has_gpu && context->timing == VPROF_TIMING_PASS && !view->of_passes) {
      vprof_note(notes, "The GPU was timed by pass, which is never divided among calls. See --by "
                        "pass, record with --gpu-timing serial, or use 'virglprof shaders'.");
   } else if (has_gpu && timers[context->timing]) {
      vprof_note(notes, "The GPU was timed %s.", timers[context->timing]);
   }
   return notes;
}

static json_t *
describe_table(const struct vprof_selection *selection,
               const struct vprof_recorded_context *context, const GPtrArray *notes)
{
   uint64_t dropped = 0, invalid = 0;
   bool truncated = false;

   for (unsigned i = 0; i < selection->context_count; i++) {
      dropped += selection->contexts[i]->records_dropped;
      invalid += vprof_context_invalid_samples(selection->contexts[i]);
      truncated |= vprof_context_is_truncated(selection->profile, selection->contexts[i]);
   }

   return json_pack("{ss, ss?, ss, ss?, so, so, sb, so}", "by", by.text, "gpu_timing",
                    vprof_context_timing_word(context), "sides", vprof_sides(context), "sorted_by",
                    table.sort ? table.sort->name : NULL, "records_dropped",
                    vprof_json_number(dropped), "samples_invalid", vprof_json_number(invalid),
                    "truncated", truncated, "notes", vprof_json_texts(notes));
}

/* It goes first, and not among the notes, since it changes what all the rest means. */
static void
tell_ending(const struct vprof_profile *profile, const struct vprof_recorded_context *context)
{
   g_autofree char *sentence = vprof_ending_sentence(profile, context);

   vprof_ending_put(table.about, profile, context);
   if (sentence && table.format == VPROF_FORMAT_TABLE)
      vprof_text_headline(stdout, sentence, NULL);
   else if (sentence && table.format == VPROF_FORMAT_CSV)
      vprof_say("%s", sentence);
}

static void
print_table(const struct vprof_profile *profile, const struct vprof_recorded_context *context)
{
   g_autoptr(GPtrArray) stripped = g_ptr_array_new();
   struct vprof_selection selection = {profile,
                                       &context,
                                       1,
                                       vprof_rows.frames.frames,
                                       .only_hitches = hitches.number,
                                       .stripped = stripped};
   g_autoptr(GPtrArray) notes = table_notes(profile, context);

   if (!vprof_rows.context.text && !phase.text) {
      selection.contexts = (const struct vprof_recorded_context *const *)profile->contexts->pdata;
      selection.context_count = profile->contexts->len;
   }
   choose_order(context);
   table.about = describe_table(&selection, context, notes);
   tell_ending(profile, context);

   uint64_t rows = vprof_view_write(stdout, view, &selection, &table);
   json_decref(table.about);

   if (table.format == VPROF_FORMAT_JSON)
      return;
   fflush(stdout);

   const char *filter = threshold_or(vprof_rows.match.text    ? "match"
                                     : hitches.number         ? "hitches"
                                     : vprof_rows.frames.text ? "frames"
                                                              : NULL);
   if (!rows && filter)
      vprof_say("no row is left after --%s", filter);
   if (stripped->len && table.format == VPROF_FORMAT_TABLE)
      vprof_note(notes, "%s", vprof_packages_advice(stripped));
   vprof_say_each(notes);
}

/* Frame 0 holds the start-up, which would flatten all the rest. */
static bool
print_plot(const struct vprof_profile *profile, const struct vprof_recorded_context *context,
           GError **error)
{
   struct vprof_frame_range frames = {
      vprof_rows.frames.text || phase.text ? vprof_rows.frames.frames.first : 1,
      vprof_rows.frames.frames.last};
   enum vprof_plotted plotted = (enum vprof_plotted)plot.number;
   g_autoptr(GArray) points = vprof_frame_series(context, plotted, frames, table.match);
   const GPtrArray *notes = context->losses;

   table.about = json_pack("{ss, ss?, so}", "plot", plot.text, "gpu_timing",
                           vprof_context_timing_word(context), "notes", vprof_json_texts(notes));
   tell_ending(profile, context);
   bool drawn = vprof_plot_write(stdout, points, plotted, &table, error);
   json_decref(table.about);

   fflush(stdout);
   if (drawn && table.format != VPROF_FORMAT_JSON)
      vprof_say_each(notes);
   return drawn;
}

static bool
print_summary(const struct vprof_profile *profile, const struct vprof_recorded_context *context,
              GError **error)
{
   struct vprof_summary summary;

   (hitches.number ? vprof_summary_init_hitches : vprof_summary_init)(&summary, profile, context,
                                                                      vprof_rows.frames.frames);
   if (!hitches.number && !phase.text && !vprof_rows.context.text && !vprof_rows.frames.text)
      vprof_summary_add_other_phases(&summary);

   bool found = !hitches.number || summary.frames_timed;
   if (found)
      vprof_summary_write(stdout, &summary, table.format);
   vprof_summary_finish(&summary);
   return found || vprof_fail(error, "there is no hitch to describe; leave --hitches out");
}

static bool
run(struct vprof_invocation *invocation, GError **error)
{
   g_autoptr(vprof_profile) profile = vprof_profile_open(invocation->operands, error);
   const struct vprof_recorded_context *context =
      !profile ? NULL
      : phase.text
         ? vprof_phase_choose(profile, phase.number, &vprof_rows.frames.frames, error)
         : vprof_profile_main_context(profile, VPROF_NONE, vprof_rows.context.text, error);

   if (!context)
      return false;
   if (plot.text)
      return print_plot(profile, context, error);
   if (!view)
      return print_summary(profile, context, error);
   print_table(profile, context);
   return true;
}

const struct vprof_command vprof_command_report = {
   .name = "report",
   .job = "Print the summary, a table or a plot of a capture or apitrace profile",
   .operands = "FILE...",
   .summary = "Prints the summary of a capture or an apitrace profile, or a table, or a chart.",
   .examples = "Examples:\n"
               "  virglprof report virglprof.vprof\n"
               "  virglprof report virglprof.vprof --by stall --top 10\n"
               "  virglprof report game.prof.xz --by call --frames 100-110 --min-gpu 1ms\n"
               "  virglprof report game.prof.xz --plot calls --match glDraw\n",
   .options = {options, vprof_row_options},
   .check = check,
   .run = run,
};
