/* SPDX-License-Identifier: MIT */

/* The summary on one screen: the answer, then the evidence, then how far to trust it. */

#include "summary_output.h"

#include "analysis/timed_frames.h"
#include "findings_output.h"
#include "metrics_text.h"
#include "processes_text.h"
#include "source.h"

#define OTHERS_LISTED 3
#define LIMITS_LISTED 4
#define SLOW_LISTED   5

static void
write_frames(FILE *out, const struct vprof_summary *summary)
{
   static const char *const boundaries[VPROF_FRAME_ON_AUTO + 1] = {
      [VPROF_FRAME_ON_SWAP] = "a pbuffer's swap", [VPROF_FRAME_ON_FLUSH] = "glFlush",
      [VPROF_FRAME_ON_FINISH] = "glFinish",       [VPROF_FRAME_ON_MARKER] = "a marker",
      [VPROF_FRAME_ON_READBACK] = "a readback",   [VPROF_FRAME_ON_AUTO] = "nothing",
   };
   const struct vprof_frame_stats *stats = &summary->stats;
   g_autoptr(GString) text = g_string_new(NULL);

   g_string_printf(text, "%s at %s fps (1%% low %s): median %s, p95 %s, max %s",
                   COUNT(summary->frames_timed), vprof_text_fps(stats->mean_ns).text,
                   vprof_text_fps(stats->low_1_percent_ns).text, DURATION(stats->median_ns),
                   DURATION(stats->p95_ns), DURATION(stats->max_ns));
   if (summary->context->off_screen || vprof_context_guesses_frames(summary->context))
      g_string_append_printf(text, "; each ends at %s, as %s (--frame-on chooses)",
                             boundaries[summary->context->frame_on],
                             summary->context->off_screen ? "no window is shown"
                                                          : "nothing is swapped");
   vprof_text_field(out, "Frames", "%s", text->str);

   g_autoptr(GString) shares = vprof_shares_list(&summary->counted.total, LIMITS_LISTED);
   uint64_t left_out = summary->frames_timed - MIN(summary->counted.frames, summary->frames_timed);

   if (!shares->len || summary->runs_ahead)
      return;
   if (left_out)
      g_string_append_printf(shares, ", without %s hitch%s not recur", COUNT(left_out),
                             left_out == 1 ? " that does" : "es that do");
   vprof_text_field(out, "Limits", "%s", shares->str);
   vprof_phrases_write(out, "Busy", vprof_busy_list(&summary->counted, summary->limit));
}

static uint64_t
mean_frame_ns(const struct vprof_recorded_context *context, struct vprof_frame_range range)
{
   struct vprof_timed_frames timed;

   vprof_timed_frames_init(&timed, context, range);
   vprof_timed_frames_finish(&timed);
   return timed.mean_ns;
}

static void
write_runs(FILE *out, const struct vprof_summary *summary)
{
   const struct vprof_profile *profile = summary->profile;
   g_autoptr(GString) means = g_string_new(NULL);

   for (uint64_t run = 0; run < profile->runs; run++) {
      const struct vprof_recorded_context *context =
         vprof_profile_main_context(profile, run, NULL, NULL);

      vprof_phrase(means, "%s",
                   DURATION(context ? mean_frame_ns(context, summary->range) : VPROF_NONE));
   }

   vprof_text_field(out, "Runs", "this is run %" PRIu64 " of %" PRIu64 ", whose mean frames are %s",
                    summary->context->run + 1, profile->runs, means->str);
}

static void
write_slow_frames(FILE *out, const struct vprof_summary *summary)
{
   const struct vprof_recorded_context *context = summary->context;
   g_autoptr(GString) listed = g_string_new(NULL);
   unsigned count = 0;

   for (unsigned i = 0; i < context->frames->len && count < SLOW_LISTED; i++) {
      const struct vprof_frame_time *frame =
         &g_array_index(context->frames, struct vprof_frame_time, i);

      if (frame->slow && vprof_frame_range_has(summary->range, frame->number)) {
         vprof_phrase(listed, "%" PRIu64 " (%s)", frame->number, DURATION(frame->duration_ns));
         count++;
      }
   }
   if (summary->frames_slow > count)
      vprof_phrase(listed, "%s more", COUNT(summary->frames_slow - count));

   vprof_text_field(out, "Slow", "%s over %s%s%s",
                    vprof_text_counted(summary->frames_slow, "frame").text,
                    DURATION(context->slow_ns), count ? ": " : "", listed->str);
}

static void
write_amounts(FILE *out, const struct vprof_summary *summary)
{
   struct vprof_metric_sums steady = summary->sums;
   uint64_t links = vprof_value_or_0(steady.total.links);
   bool links_rarely = links && vprof_is_rare(summary->frames_compiling, steady.frames);

   steady.total.links = links_rarely ? 0 : steady.total.links;

   GString *text = vprof_amounts_list(&steady);
   if (links_rarely)
      g_string_append_printf(text, "; %s in all", vprof_text_counted(links, "link").text);
   if (summary->lag_frame_ns)
      g_string_append_printf(text, "; the host lags %.1f frames",
                             (double)summary->sums.total.lag_ns / (double)summary->lag_frame_ns);
   vprof_phrases_write(out, "A frame", text);
}

static void
write_transport(FILE *out, const struct vprof_summary *summary)
{
   const struct vprof_recorded_context *context = summary->context;
   const struct vprof_metric_sums *sums = &summary->sums;
   enum vprof_metric kernel[VPROF_METRIC_COUNT];
   GString *text = g_string_new(NULL);

   for (unsigned i = 0, count = vprof_metrics_of(VPROF_METRIC_GROUP_KERNEL, kernel); i < count;
        i++) {
      if (sums->measured.values[kernel[i]])
         vprof_phrase(text, "%s in %s", vprof_metric_text(sums, kernel[i]).text,
                      vprof_metric_title(kernel[i]));
   }
   vprof_phrases_write(out, "Kernel", text);

   vprof_phrases_write(out, context->guest.present ? "Between" : "Fences",
                       vprof_between_list(sums, context->guest.present, context->has_device));
}

static void
write_worst(FILE *out, const struct vprof_summary *summary)
{
   const struct vprof_culprit *call = &summary->worst_call;
   uint64_t frame_ns = summary->worst.frame_ns;
   g_autoptr(GString) shares = vprof_shares_list(&summary->worst.metrics, 2);
   g_autoptr(GString) text = g_string_new(NULL);

   g_string_printf(text, "frame %" PRIu64 ", %s%s%s", summary->worst.number, DURATION(frame_ns),
                   shares->len ? ": " : "", shares->str);

   if (call->name && call->cost_ns >= frame_ns / 4) {
      g_autofree char *name = vprof_culprit_name(call);

      g_string_append_printf(text, "; %s took %s %s", name, DURATION(call->cost_ns),
                             vprof_culprit_place(call->kind));
   }
   vprof_text_field(out, "Worst", "%s", text->str);
}

static void
write_other_contexts(FILE *out, const struct vprof_summary *summary)
{
   const GPtrArray *contexts = summary->profile->contexts;
   g_autoptr(GString) text = g_string_new(NULL);
   unsigned listed = 0;

   /* Those with frames first. */
   for (unsigned i = 0; i < 2 * contexts->len && listed < OTHERS_LISTED; i++) {
      bool first_round = i < contexts->len;
      const struct vprof_recorded_context *other =
         contexts->pdata[first_round ? i : i - contexts->len];
      if (other == summary->context || (other->frames->len > 0) != first_round)
         continue;

      g_autofree char *name = vprof_context_selector(summary->profile, other);
      const char *program = vprof_side_info(&other->host, "program");
      bool named = program && *program && !other->guest.present;
      vprof_phrase(text, "%s (%s%s%s)", name, named ? program : "", named ? ", " : "",
                   vprof_text_counted(other->frames->len, "frame").text);
      listed++;
   }
   if (!listed)
      return;
   if (contexts->len - 1 > listed)
      vprof_phrase(text, "%u more", contexts->len - 1 - listed);

   g_autofree char *name = vprof_context_selector(summary->profile, summary->context);
   vprof_text_field(out, "Context", "this is %s; --context picks another: %s", name, text->str);
}

static void
write_processes(FILE *out, const struct vprof_summary *summary)
{
   g_autoptr(GArray) uses = vprof_processes_of_run(summary->profile, summary->context->run);

   if (uses->len > 1)
      vprof_processes_write(out, uses);
}

void
vprof_summary_write_text(FILE *out, const struct vprof_summary *summary)
{
   const struct vprof_recorded_context *context = summary->context;
   g_autofree char *ending = vprof_ending_sentence(summary->profile, context);
   struct vprof_verdict verdict = vprof_verdict(summary);
   g_autoptr(GArray) findings = vprof_findings(summary, NULL);

   if (ending)
      vprof_text_headline(out, ending, NULL);
   vprof_text_headline(out, verdict.headline, verdict.of_finding ? NULL : verdict.advice);
   vprof_text_gap(out);
   vprof_findings_write(out, findings, VPROF_SUMMARY_TOP, summary->stats.mean_ns);

   vprof_text_section(out, "The run");
   vprof_source_write(out, context);
   if (summary->profile->runs > 1)
      write_runs(out, summary);
   if (summary->frames_timed)
      write_frames(out, summary);
   if (summary->frames_timed && context->slow_ns != VPROF_NONE)
      write_slow_frames(out, summary);
   vprof_text_gap(out);

   vprof_summary_write_phases(out, summary);
   write_processes(out, summary);
   if (summary->frames_timed && context->source->sees_driver) {
      vprof_budgets_write(out, &summary->sums, context->guest.present, summary->frames_compiling);
      vprof_text_gap(out);
   }
   vprof_summary_write_functions(out, summary);
   vprof_summary_write_rankings(out, summary);
   vprof_text_section(out, "Details");
   if (summary->frames_timed) {
      write_amounts(out, summary);
      write_transport(out, summary);
      write_worst(out, summary);
   }
   vprof_summary_write_trust(out, summary);
   write_other_contexts(out, summary);
}
