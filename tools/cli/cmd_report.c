/* SPDX-License-Identifier: MIT */

#include "analysis/views/views.h"
#include "model/packages.h"
#include "model/phases.h"
#include "render/document.h"
#include "render/findings_output.h"
#include "render/plot.h"
#include "render/source.h"
#include "render/summary_output.h"
#include "sources/open.h"
#include "table_options.h"
#include "util/layout.h"
#include "util/markdown.h"

static const struct {
   const char *option, *column;
} thresholds[VPROF_MAX_THRESHOLDS] = {
   {"min-cpu", "guest_ns"}, {"min-host", "host_ns"}, {"min-gpu", "gpu_ns"}};

static struct vprof_option_value by, plot, phase, hitches, ignore, fail_on,
   at_least[VPROF_MAX_THRESHOLDS];
static const struct vprof_view *view; /* NULL: the summary, or a chart */
static struct vprof_table_options table;
static GPtrArray *fatal; /* of rules; empty for any */

static const struct vprof_command_option options[] = {
   VPROF_OWN_OPTION(&by, "by", WORD, "KEY", "A table by %s", .words = vprof_view_words,
                    .fallback = VPROF_NONE),
   VPROF_OWN_OPTION(&plot, "plot", WORD, "FIGURE", "A chart of each frame's %s",
                    .words = vprof_plotted_words, .fallback = VPROF_NONE),
   VPROF_OWN_OPTION(&phase, "phase", NUMBER, "N", "Only the frames of this phase"),
   VPROF_OWN_OPTION(&hitches, "hitches", FLAG, NULL, "Only the frames that are hitches"),
   VPROF_OWN_OPTION(&ignore, "ignore", TEXT, "IDS",
                    "Leave out these findings, with commas between"),
   VPROF_OWN_OPTION(&fail_on, "fail-on", TEXT, "IDS|any",
                    "Exit with 3 if one of these findings is there"),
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

static GPtrArray *
find_rules(const char *option, const char *ids, GError **error)
{
   g_auto(GStrv) words = g_strsplit(ids, ",", 0);
   g_autoptr(GPtrArray) rules = g_ptr_array_new();

   for (char **word = words; *word; word++) {
      const struct vprof_rule *rule = vprof_rule_find(g_strstrip(*word), error);

      if (!rule) {
         g_prefix_error(error, "--%s: ", option);
         return NULL;
      }
      g_ptr_array_add(rules, (void *)rule);
   }
   return g_steal_pointer(&rules);
}

static bool
check_findings(GError **error)
{
   g_autoptr(GPtrArray) ignored = find_rules("ignore", ignore.text ? ignore.text : "", error);

   if (!ignored)
      return false;
   for (unsigned i = 0; i < ignored->len; i++)
      vprof_findings_ignore(ignored->pdata[i]);
   if (fail_on.text && !*fail_on.text)
      return vprof_fail(error, "--fail-on takes the ids of findings, or any");
   return !fail_on.text ||
          (fatal = find_rules("fail-on", strcmp(fail_on.text, "any") ? fail_on.text : "", error));
}

static bool
check(const struct vprof_invocation *invocation, GError **error)
{
   if (!invocation->operands[0])
      return vprof_fail(error, "name a capture or a profile to report on, such as virglprof.vprof");
   if (!check_choices(error) || !check_findings(error))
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
   if (table.sort)
      return;

   bool by_gpu = context->samples[VPROF_SAMPLE_VALID] &&
                 (view->of_passes || vprof_context_times_draws(context));
   const char *name = by_gpu ? "gpu_ns" : context->host.present ? "host_ns" : "guest_ns";
   const struct vprof_column *steady =
      by_gpu ? vprof_column_find(view->columns, "steady_gpu_ns", NULL) : NULL;
   const struct vprof_column *cost =
      vprof_column_find(view->columns, view->rank_column ? view->rank_column : name, NULL);

   if (!view->ranked && !table.top) {
      table.kept = cost;
      return;
   }
   table.tiebreaks[0] = cost;
   table.sort = steady ? steady : cost;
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
note_memory(GPtrArray *notes, const json_t *about)
{
   uint64_t live = (uint64_t)json_integer_value(json_object_get(about, "live_bytes"));
   uint64_t peak = (uint64_t)json_integer_value(json_object_get(about, "peak_bytes"));

   if (peak)
      vprof_note(notes, "Resources held %s in the last frame, and %s at most.",
                 vprof_text_bytes(live).text, vprof_text_bytes(peak).text);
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

   if (!vprof_rows.context.text && !phase.text && !view->of_one_context) {
      selection.contexts = (const struct vprof_recorded_context *const *)profile->contexts->pdata;
      selection.context_count = profile->contexts->len;
   }
   choose_order(context);
   selection.about = table.about = describe_table(&selection, context, notes);
   tell_ending(profile, context);

   g_autofree char *title = g_strconcat("By ", by.text, NULL);
   vprof_text_section(stdout, title);

   uint64_t rows = vprof_view_write(stdout, view, &selection, &table);
   note_memory(notes, table.about);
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
print_summary(struct vprof_summary *summary, GError **error)
{
   if (!hitches.number && !phase.text && !vprof_rows.context.text && !vprof_rows.frames.text)
      vprof_summary_add_other_phases(summary);
   if (hitches.number && !summary->frames_timed)
      return vprof_fail(error, "there is no hitch to describe; leave --hitches out");
   vprof_summary_write(stdout, summary, table.format);
   return true;
}

/* A table's cells are too narrow for sentences. */
static bool
lists_findings(void)
{
   return view == &vprof_view_finding && table.format == VPROF_FORMAT_TABLE && !table.sort &&
          !table.match && !table.top;
}

static void
print_findings(const struct vprof_summary *summary)
{
   g_autoptr(GArray) findings = vprof_findings(summary, NULL);
   g_autoptr(GPtrArray) notes = table_notes(summary->profile, summary->context);

   vprof_findings_write(stdout, findings, VPROF_ALL_FINDINGS, summary->stats.mean_ns);
   fflush(stdout);
   if (!findings->len)
      vprof_note(notes, "There is no finding.");
   vprof_say_each(notes);
}

static bool
apply_fail_on(const struct vprof_summary *summary, int *status, GError **error)
{
   g_autoptr(GArray) findings = vprof_findings(summary, NULL);

   if (!hitches.number && !summary->frames_timed)
      return vprof_fail(error, "there is no timed frame, so --fail-on has nothing to judge");
   fflush(stdout);
   if (!summary->context->guest.present || !summary->context->host.present)
      vprof_say("only one side was recorded, which cannot show every finding");
   for (unsigned i = 0; i < findings->len; i++) {
      const struct vprof_rule *rule = g_array_index(findings, struct vprof_finding, i).rule;

      if (!fatal->len || g_ptr_array_find(fatal, rule, NULL)) {
         vprof_say("found %s: %s", rule->id, rule->title);
         /* A document takes that as a note, and a CI job's log needs it too. */
         if (vprof_is_markdown())
            fprintf(stderr, "virglprof: found %s: %s\n", rule->id, rule->title);
         *status = VPROF_EXIT_REGRESSION;
      }
   }
   return true;
}

static bool
print(const struct vprof_profile *profile, const struct vprof_recorded_context *context,
      int *status, GError **error)
{
   bool of_summary = !plot.text && (!view || lists_findings());
   if (plot.text && !print_plot(profile, context, error))
      return false;
   if (view && !of_summary)
      print_table(profile, context);
   if (!of_summary && !fatal)
      return true;

   struct vprof_summary summary;
   (hitches.number ? vprof_summary_init_hitches : vprof_summary_init)(&summary, profile, context,
                                                                      vprof_rows.frames.frames);
   if (of_summary && view)
      print_findings(&summary);

   bool done = (!of_summary || view || print_summary(&summary, error)) &&
               (!fatal || apply_fail_on(&summary, status, error));
   vprof_summary_finish(&summary);
   return done;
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

   vprof_document_begin(vprof_rows.format.number, "report", vprof_context_name(context));
   bool printed = print(profile, context, &invocation->status, error);
   vprof_document_end(NULL, vprof_context_environment(context));
   return printed;
}

const struct vprof_command vprof_command_report = {
   .name = "report",
   .job = "Print the summary, a table or a plot of a capture or apitrace profile",
   .operands = "FILE...",
   .summary = "Prints the summary of a capture or an apitrace profile, or a table, or a chart.",
   .examples = "Examples:\n"
               "  virglprof report virglprof.vprof\n"
               "  virglprof report virglprof.vprof --by stall --top 10\n"
               "  virglprof report virglprof.vprof --fail-on any --ignore software-host\n"
               "  virglprof report game.prof.xz --by call --frames 100-110 --min-gpu 1ms\n"
               "  virglprof report game.prof.xz --plot calls --match glDraw\n",
   .options = {options, vprof_row_options},
   .check = check,
   .run = run,
};
