/* SPDX-License-Identifier: MIT */

/* The summary on one screen: the answer, then the evidence, then how far to trust it. */

#include "summary_output.h"

#include <inttypes.h>

#include "analysis/stalls.h"
#include "analysis/timed_frames.h"
#include "analysis/verdict.h"
#include "budget_text.h"
#include "model/symbols.h"
#include "source.h"
#include "util/text.h"

#define NAME_WIDTH    44
#define OTHERS_LISTED 3
#define LIMITS_LISTED 4
#define SLOW_LISTED   5

#define DURATION(ns)            vprof_text_duration(ns).text
#define COUNT(count)            vprof_text_count(count).text
#define RATE(total, frames)     vprof_text_rate(total, frames).text
#define MEAN(total, frames)     DURATION(vprof_value_mean(total, frames))
#define MEAN_BYTES(sum, frames) vprof_text_bytes(vprof_value_mean(sum, frames)).text

/* Adds to a list of phrases. */
static void add(GString *list, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void
add(GString *list, const char *format, ...)
{
   va_list args;

   if (list->len)
      g_string_append(list, ", ");
   va_start(args, format);
   g_string_append_vprintf(list, format, args);
   va_end(args);
}

static void
add_counted(GString *list, uint64_t total, uint64_t frames, const char *noun)
{
   struct vprof_short_text rate = vprof_text_rate(total, frames);

   add(list, "%s %s%s", rate.text, noun, strcmp(rate.text, "1") ? "s" : "");
}

static void
write_verdict(FILE *out, const struct vprof_summary *summary)
{
   g_autofree char *ending = vprof_ending_sentence(summary->profile, summary->context);
   g_autofree char *verdict = vprof_verdict(summary);
   g_autofree char *advice = vprof_advice(summary);

   if (ending)
      vprof_text_headline(out, ending, NULL);
   vprof_text_headline(out, verdict, advice);
   fputc('\n', out);
}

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

   add(text, "%s at %s fps: median %s", COUNT(summary->frames_timed),
       vprof_text_fps(stats->mean_ns).text, DURATION(stats->median_ns));
   add(text, "p95 %s, p99 %s, max %s", DURATION(stats->p95_ns), DURATION(stats->p99_ns),
       DURATION(stats->max_ns));
   if (summary->context->off_screen || vprof_context_guesses_frames(summary->context))
      g_string_append_printf(text, "; each ends at %s, as %s (--frame-on chooses)",
                             boundaries[summary->context->frame_on],
                             summary->context->off_screen ? "no window is shown"
                                                          : "nothing is swapped");
   vprof_text_field(out, "Frames", text->str);

   vprof_budget_add_shares(g_string_truncate(text, 0), &summary->typical, LIMITS_LISTED);
   if (text->len && !summary->runs_ahead)
      vprof_text_field(out, "Limits", g_string_append(text, " of the middle half of frames")->str);
}

static uint64_t
mean_frame_ns(const struct vprof_recorded_context *context, struct vprof_frame_range range)
{
   struct vprof_timed_frames timed;
   uint64_t sum_ns = 0;

   vprof_timed_frames_init(&timed, context, range);
   for (unsigned i = 0; i < timed.lengths->len; i++)
      sum_ns += g_array_index(timed.lengths, uint64_t, i);

   uint64_t mean_ns = vprof_value_mean(sum_ns, timed.lengths->len);
   vprof_timed_frames_finish(&timed);
   return mean_ns;
}

static void
write_runs(FILE *out, const struct vprof_summary *summary)
{
   const struct vprof_profile *profile = summary->profile;
   g_autoptr(GString) means = g_string_new(NULL);

   for (uint64_t run = 0; run < profile->runs; run++) {
      const struct vprof_recorded_context *context =
         vprof_profile_choose_in_run(profile, run, NULL, NULL);

      add(means, "%s", DURATION(context ? mean_frame_ns(context, summary->range) : VPROF_NONE));
   }

   g_autofree char *text =
      g_strdup_printf("this is run %" PRIu64 " of %" PRIu64 ", whose mean frames are %s",
                      summary->context->run + 1, profile->runs, means->str);
   vprof_text_field(out, "Runs", text);
}

static void
write_budgets(FILE *out, const struct vprof_summary *summary)
{
   struct vprof_live_stats_sums sums = {
      .frames = summary->frames_timed,
      .budget = summary->budget,
      .host_frames = summary->host_frames,
      .host = summary->host,
      .gpu_frames = summary->gpu_frames,
      .gpu_ns = summary->gpu_ns,
   };

   fputc('\n', out);
   vprof_budget_write(out, &sums, summary->context->guest.present);
}

static void
write_between(FILE *out, const struct vprof_summary *summary)
{
   const struct vprof_between *sum = &summary->budget.between;
   struct vprof_between mean = vprof_between_mean(summary->context, sum, summary->between_frames);
   g_autoptr(GString) text = g_string_new(NULL);

   if (summary->kernel_frames) {
      add(text, "%s in submits", MEAN(summary->kernel.submit_ns, summary->kernel_frames));
      add(text, "%s in waits", MEAN(summary->kernel.wait_ns, summary->kernel_frames));
      vprof_text_field(out, "Kernel", text->str);
   }
   if (!summary->context->guest.present && sum->fences) {
      add(text, "%s a frame signalled to it with no more work in hand",
          RATE(sum->fences, summary->frames_timed));
      add(text, "each %s after the work was done", MEAN(sum->poll_ns, sum->fences));
      vprof_text_field(out, "Fences", text->str);
   }
   if (mean.queue_ns == VPROF_NONE)
      return;

   g_string_printf(text, "queueing %s", DURATION(mean.queue_ns));
   if (mean.others_ns != VPROF_NONE)
      add(text, "other contexts %s", DURATION(mean.others_ns));
   add(text, "fence latency %s", DURATION(mean.fence_ns));
   if (sum->fences)
      g_string_append_printf(text, " (%s late %s of %s", RATE(sum->fences, summary->between_frames),
                             strcmp(RATE(sum->fences, summary->between_frames), "1") ? "wakings"
                                                                                     : "waking",
                             MEAN(sum->fence_ns, sum->fences));
   if (sum->fences && mean.poll_ns != VPROF_NONE && summary->context->has_device)
      add(text, "%s of it until the VMM looked",
          vprof_text_percent(sum->poll_ns, sum->fence_ns).text);
   vprof_text_field(out, "Between", g_string_append(text, sum->fences ? ")" : "")->str);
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
         add(listed, "%" PRIu64 " (%s)", frame->number, DURATION(frame->duration_ns));
         count++;
      }
   }
   if (summary->frames_slow > count)
      add(listed, "%s more", COUNT(summary->frames_slow - count));

   g_autofree char *text =
      g_strdup_printf("%s over %s%s%s", vprof_text_counted(summary->frames_slow, "frame").text,
                      DURATION(context->slow_ns), count ? ": " : "", listed->str);
   vprof_text_field(out, "Slow", text);
}

static void
write_ranked_row(FILE *out, const char *name, const char *cost, const char *detail)
{
   /* An object's size is what can best be spared. */
   const char *size = g_utf8_strlen(name, -1) > NAME_WIDTH && g_str_has_suffix(name, ")")
                         ? g_strrstr(name, " (")
                         : NULL;
   g_autofree char *kept = g_strndup(name, size ? (size_t)(size - name) : strlen(name));
   g_autofree char *fitted = vprof_text_fit(kept, NAME_WIDTH);
   g_autofree char *rest = vprof_text_fit(detail, VPROF_TEXT_WIDTH - NAME_WIDTH - 14);

   fprintf(out, "  %s%*s %9s  %s\n", fitted, (int)(NAME_WIDTH - vprof_text_columns(fitted)), "",
           cost, rest);
}

static const char *
cost_name(const struct vprof_summary *summary, bool by_gpu)
{
   if (by_gpu)
      return "GPU time";
   if (summary->context->apitrace)
      return "CPU time";
   return summary->context->host.present ? "host CPU time" : "guest CPU time";
}

/* With no frames to divide by, the rankings show totals. */
static uint64_t
divisor(const struct vprof_summary *summary)
{
   return MAX(summary->ranked_frames, 1);
}

static const char *
span_name(const struct vprof_summary *summary)
{
   if (!summary->frames_timed)
      return "in all";
   return summary->ranked_frames < summary->frames_timed ? "a kept frame" : "a frame";
}

static const char *
steady_note(const struct vprof_tally *tally)
{
   return tally->steady ? ", without each one's most expensive frame" : "";
}

/* The frame that is left out is named where it would have changed the figure much. */
static void
write_entry(FILE *out, const char *name, const struct vprof_tally *tally,
            const struct vprof_entry *entry, uint64_t frames, GString *detail)
{
   uint64_t shown_ns = vprof_tally_mean_ns(tally, entry, frames);

   if (shown_ns < vprof_value_mean(entry->cost_ns, frames) / 5 * 4)
      add(detail, "peak %s", DURATION(entry->peak_ns));
   write_ranked_row(out, name, DURATION(shown_ns), detail->str);
}

static void
write_passes(FILE *out, const struct vprof_summary *summary)
{
   const GPtrArray *entries = summary->passes.entries;
   /* Rejected samples must not make a pass look cheap. */
   uint64_t frames = summary->passes_by_gpu && summary->ranked_gpu_frames
                        ? summary->ranked_gpu_frames
                        : divisor(summary);

   if (entries->len)
      fprintf(out, "Passes, by %s %s%s\n", cost_name(summary, summary->passes_by_gpu),
              span_name(summary), steady_note(&summary->passes));
   for (unsigned i = 0; i < MIN(entries->len, VPROF_SUMMARY_TOP); i++) {
      const struct vprof_entry *entry = entries->pdata[i];
      const char *group = entry->key.texts[1];
      g_autofree char *name =
         g_strconcat(group ? group : "", group ? ": " : "",
                     entry->key.texts[0] ? entry->key.texts[0] : "unknown", NULL);
      g_autoptr(GString) detail = g_string_new(NULL);

      add_counted(detail, entry->totals.draws ? entry->totals.draws : entry->totals.calls,
                  divisor(summary), entry->totals.draws ? "draw" : "call");
      write_entry(out, name, &summary->passes, entry, frames, detail);
   }
}

static char *
program_name(uint64_t number, const char *label)
{
   if (!number)
      return g_strdup("fixed function");
   return label ? g_strdup_printf("program %" PRIu64 " \"%s\"", number, label)
                : g_strdup_printf("program %" PRIu64, number);
}

static void
write_programs(FILE *out, const struct vprof_summary *summary)
{
   const GPtrArray *entries = summary->programs.entries;

   if (entries->len) {
      fprintf(out, "Programs, by %s %s%s\n", cost_name(summary, summary->programs_by_gpu),
              span_name(summary),
              summary->context->timing != VPROF_TIMING_PASS ? steady_note(&summary->programs)
              : summary->context->guest.present
                 ? " (for GPU time: 'shaders', or --gpu-timing serial)"
                 : " (for GPU time: --gpu-timing serial)");
   }
   for (unsigned i = 0; i < MIN(entries->len, VPROF_SUMMARY_TOP); i++) {
      const struct vprof_entry *entry = entries->pdata[i];
      g_autofree char *name = program_name(entry->key.number, entry->label);
      g_autoptr(GString) detail = g_string_new(NULL);

      add_counted(detail, entry->totals.draws, divisor(summary), "draw");
      write_entry(out, name, &summary->programs, entry, divisor(summary), detail);
   }
}

static void
write_functions(FILE *out, const struct vprof_summary *summary)
{
   const GPtrArray *entries = summary->functions.entries;

   if (entries->len)
      fprintf(out, "Functions, by %s %s\n",
              cost_name(summary, !summary->context->apitrace->cpu.timed), span_name(summary));
   for (unsigned i = 0; i < MIN(entries->len, VPROF_SUMMARY_TOP); i++) {
      const struct vprof_entry *entry = entries->pdata[i];
      g_autoptr(GString) detail = g_string_new(NULL);

      add_counted(detail, entry->totals.calls, divisor(summary), "call");
      if (entry->cost_ns != VPROF_NONE)
         write_ranked_row(out, entry->key.texts[0], MEAN(entry->cost_ns, divisor(summary)),
                          detail->str);
   }
}

static void
write_stalls(FILE *out, const struct vprof_summary *summary)
{
   static const char *const reasons[VPROF_LIMIT_COUNT] = {
      [VPROF_LIMIT_HOST_CPU] = "for the host's CPU", [VPROF_LIMIT_GPU] = "for the GPU",
      [VPROF_LIMIT_COMPILE] = "for a compile",       [VPROF_LIMIT_UPLOAD] = "to upload",
      [VPROF_LIMIT_READBACK] = "to read back",       [VPROF_LIMIT_SYNC] = "for an idle host",
      [VPROF_LIMIT_PRESENT] = "to present",
   };
   const GPtrArray *entries = summary->stalls.entries;

   if (entries->len)
      fprintf(out, "Stalls, by time waited %s\n", span_name(summary));
   for (unsigned i = 0; i < MIN(entries->len, VPROF_SUMMARY_TOP); i++) {
      const struct vprof_entry *entry = entries->pdata[i];
      const char *object = entry->key.texts[1];
      const char *reason = reasons[vprof_stall_limit(summary->context, entry->cause, entry->cost_ns,
                                                     &entry->during_wait)];
      g_autofree char *name = g_strconcat(entry->key.texts[0], object ? " on " : "", object, NULL);
      g_autoptr(GString) detail = g_string_new(NULL);

      add_counted(detail, entry->totals.calls, divisor(summary), "wait");
      if (reason)
         g_string_append_printf(detail, " %s", reason);
      write_ranked_row(out, name, MEAN(entry->cost_ns, divisor(summary)), detail->str);

      /* In a replay the stack is only glretrace's. */
      if (i == 0 && vprof_stack_whole(entry->stack) && !summary->context->has_markers) {
         g_autofree char *stack =
            vprof_text_fit(vprof_stack_whole(entry->stack), VPROF_TEXT_WIDTH - 7);
         fprintf(out, "    at %s\n", stack);
      }
   }
}

static void
write_traffic(FILE *out, const struct vprof_summary *summary)
{
   static const struct vprof_traffic none;
   const struct vprof_traffic *traffic = &summary->traffic;
   uint64_t frames = summary->frames_timed;
   g_autoptr(GString) text = g_string_new(NULL);

   add_counted(text, summary->draws_issued, frames, "draw");
   if (traffic->submits == VPROF_NONE) {
      add_counted(text, summary->calls_issued, frames, "call");
      traffic = &none;
   }
   if (traffic->submits) {
      add_counted(text, traffic->submits, frames, "submit");
      g_string_append_printf(text, " (%s)", MEAN_BYTES(traffic->command_bytes, frames));
   }
   if (traffic->submits && traffic->round_trips != VPROF_NONE)
      add_counted(text, traffic->round_trips, frames, "round trip");
   if (traffic->uploads == VPROF_NONE) {
      add(text, "uploads not known");
   } else if (traffic->uploads) {
      add_counted(text, traffic->uploads, frames, "upload");
      g_string_append_printf(text, " (%s)", MEAN_BYTES(traffic->upload_bytes, frames));
   }
   if (traffic->readbacks) {
      add_counted(text, traffic->readbacks, frames, "readback");
      g_string_append_printf(text, " (%s)", MEAN_BYTES(traffic->readback_bytes, frames));
   }
   if (summary->links)
      add_counted(text, summary->links, summary->host_frames, "link");
   if (summary->counts.vertices != VPROF_NONE)
      add(text, "%s vertices", RATE(summary->counts.vertices, summary->counted_frames.vertices));
   if (summary->counts.primitives != VPROF_NONE)
      add_counted(text, summary->counts.primitives, summary->counted_frames.primitives,
                  "primitive");
   if (summary->counts.pixels != VPROF_NONE)
      add_counted(text, summary->counts.pixels, summary->counted_frames.pixels, "pixel");
   if (summary->lag_frame_ns)
      g_string_append_printf(text, "; the host lags %.1f frames",
                             (double)summary->lag_ns / (double)summary->lag_frame_ns);
   vprof_text_field(out, "A frame", text->str);
}

static void
write_worst(FILE *out, const struct vprof_summary *summary)
{
   static const char *const places[] = {
      [VPROF_CULPRIT_GUEST] = "in the guest",
      [VPROF_CULPRIT_WAIT] = "waiting",
      [VPROF_CULPRIT_HOST] = "on the host",
      [VPROF_CULPRIT_GPU] = "on the GPU",
   };
   const struct vprof_culprit *call = &summary->worst_call;
   uint64_t frame_ns = summary->worst.budget.frame_ns;
   g_autoptr(GString) shares = g_string_new(NULL);
   g_autoptr(GString) text = g_string_new(NULL);

   vprof_budget_add_shares(shares, &summary->worst.budget, 2);
   g_string_printf(text, "frame %" PRIu64 ", %s%s%s", summary->worst.number, DURATION(frame_ns),
                   shares->len ? ": " : "", shares->str);

   if (call->name && call->cost_ns >= frame_ns / 4) {
      g_autofree char *program =
         call->program != VPROF_NONE ? program_name(call->program, NULL) : NULL;
      const char *subject = program ? program : call->object;

      g_string_append_printf(text, "; %s%s%s took %s %s", call->name,
                             program   ? " of "
                             : subject ? " on "
                                       : "",
                             subject ? subject : "", DURATION(call->cost_ns), places[call->kind]);
   }
   vprof_text_field(out, "Worst", text->str);
}

static void
add_samples(GString *text, const struct vprof_recorded_context *context)
{
   uint64_t invalid = vprof_context_invalid_samples(context);
   g_autoptr(GString) reasons = g_string_new(NULL);

   add(text, "%s of %s samples rejected", COUNT(invalid),
       COUNT(invalid + context->samples[VPROF_SAMPLE_VALID]));
   for (unsigned i = VPROF_SAMPLE_VALID + 1; i < VPROF_SAMPLE_STATUS_COUNT; i++) {
      if (context->samples[i])
         add(reasons, "%s %s", COUNT(context->samples[i]), vprof_sample_words[i]);
   }
   if (reasons->len)
      g_string_append_printf(text, " (%s)", reasons->str);
}

static void
write_overhead(FILE *out, const struct vprof_summary *summary)
{
   const struct vprof_side *sides[] = {&summary->context->guest, &summary->context->host};
   g_autoptr(GString) text = g_string_new(NULL);

   for (unsigned i = 0; summary->frames_timed && i < G_N_ELEMENTS(sides); i++) {
      uint64_t cost_ns = vprof_side_overhead_ns(sides[i]);

      if (cost_ns != VPROF_NONE)
         add(text, "%s%s (%s) %s", text->len ? "" : "recording took about ", DURATION(cost_ns),
             vprof_text_percent(cost_ns, summary->stats.mean_ns).text,
             i ? "on the host" : "of a frame in the guest");
   }
   if (text->len)
      vprof_text_field(out, "Cost", text->str);
}

static void
write_trust(FILE *out, const struct vprof_summary *summary)
{
   static const char *const modes[] = {
      [VPROF_TIMING_OFF] = "GPU timing off",
      [VPROF_TIMING_AUTO] = "GPU timing auto",
      [VPROF_TIMING_PASS] = "GPU timed by pass (approximate where passes overlap)",
      [VPROF_TIMING_DRAW] = "GPU timed by draw",
      [VPROF_TIMING_SERIAL] =
         "GPU timed in serial (which slows frames; the draws' sum is not the frame time)",
   };
   const struct vprof_recorded_context *context = summary->context;
   g_autoptr(GPtrArray) caveats = vprof_caveats(summary->profile, context);
   g_autoptr(GString) text = g_string_new(NULL);

   if (context->host.present)
      add(text, "%s", modes[context->timing]);
   if (context->timing != VPROF_TIMING_OFF && !context->apitrace)
      add_samples(text, context);
   if (summary->gpu_frames < summary->frames_timed && !vprof_context_gpu_missing(context))
      add(text, "%s without GPU time (%s)",
          vprof_text_counted(summary->frames_timed - summary->gpu_frames, "frame").text,
          summary->gpu_missing);
   if (context->guest.present && context->host.present && summary->draws)
      add(text, "%s of %s draws joined", COUNT(summary->draws_joined), COUNT(summary->draws));
   if (!context->apitrace)
      add(text, "%s records dropped", COUNT(context->records_dropped));
   if (context->clock.known)
      add(text, "clocks aligned within %s", DURATION(context->clock.error_ns));
   if (summary->host.estimated_ns)
      add(text, "%s of compile time estimated from first draws",
          vprof_text_percent(summary->host.estimated_ns, summary->host.compile_ns).text);
   if (text->len)
      vprof_text_field(out, "Trust", text->str);
   write_overhead(out, summary);

   for (unsigned i = 0; i < caveats->len; i++)
      vprof_text_field(out, "Note", caveats->pdata[i]);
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
      add(text, "%s (%s%s%s)", name, named ? program : "", named ? ", " : "",
          vprof_text_counted(other->frames->len, "frame").text);
      listed++;
   }
   if (!listed)
      return;
   if (contexts->len - 1 > listed)
      add(text, "%u more", contexts->len - 1 - listed);

   g_autofree char *name = vprof_context_selector(summary->profile, summary->context);
   g_autofree char *line =
      g_strdup_printf("this is %s; --context picks another: %s", name, text->str);
   vprof_text_field(out, "Context", line);
}

void
vprof_summary_write_text(FILE *out, const struct vprof_summary *summary)
{
   write_verdict(out, summary);
   vprof_source_write(out, summary->context);
   if (summary->profile->runs > 1)
      write_runs(out, summary);
   if (summary->frames_timed) {
      write_frames(out, summary);
      if (summary->context->slow_ns != VPROF_NONE)
         write_slow_frames(out, summary);
      if (!summary->context->apitrace)
         write_budgets(out, summary);
   }
   fputc('\n', out);

   (summary->context->apitrace ? write_functions : write_passes)(out, summary);
   write_programs(out, summary);
   write_stalls(out, summary);
   if (summary->passes.entries->len || summary->programs.entries->len ||
       summary->stalls.entries->len)
      fputc('\n', out);

   if (summary->frames_timed) {
      write_traffic(out, summary);
      write_between(out, summary);
      write_worst(out, summary);
   }
   write_trust(out, summary);
   write_other_contexts(out, summary);
}
