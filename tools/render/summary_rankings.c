/* SPDX-License-Identifier: MIT */

/* The summary's most expensive passes, programs and stalls. */

#include "analysis/stalls.h"
#include "model/symbols.h"
#include "phrases.h"
#include "summary_output.h"

#define NAME_WIDTH 44

struct ranking {
   const char *title, *cost;
   const struct vprof_tally *tally;
   /* Returns an entry's name, or NULL to leave it out. */
   char *(*describe)(const struct vprof_summary *summary, const struct vprof_entry *entry,
                     GString *detail);
   uint64_t frames;  /* that have the cost, or 0 if all have */
   const char *note; /* or NULL */
};

static const char *
cost_name(const struct vprof_summary *summary, bool by_gpu)
{
   if (by_gpu)
      return "GPU time";
   if (!summary->context->source->sees_driver)
      return "CPU time";
   return summary->context->host.present ? "host CPU time" : "guest CPU time";
}

/* With no frames to divide by, the rankings show totals. */
static uint64_t
divisor(const struct vprof_summary *summary)
{
   return MAX(summary->ranked_frames, 1);
}

static char *
describe_pass(const struct vprof_summary *summary, const struct vprof_entry *entry, GString *detail)
{
   const char *target = entry->key.texts[0], *group = entry->key.texts[1];

   vprof_phrase_rate(detail, entry->totals.draws ? entry->totals.draws : entry->totals.calls,
                     divisor(summary), entry->totals.draws ? "draw" : "call", NULL);
   return g_strconcat(group ? group : "", group ? ": " : "", target ? target : "unknown", NULL);
}

static char *
describe_program(const struct vprof_summary *summary, const struct vprof_entry *entry,
                 GString *detail)
{
   vprof_phrase_rate(detail, entry->totals.draws, divisor(summary), "draw", NULL);
   return vprof_program_name(entry->key.number, entry->label);
}

static char *
describe_function(const struct vprof_summary *summary, const struct vprof_entry *entry,
                  GString *detail)
{
   vprof_phrase_rate(detail, entry->totals.calls, divisor(summary), "call", NULL);
   return entry->cost_ns == VPROF_NONE ? NULL : g_strdup(entry->key.texts[0]);
}

static char *
describe_stall(const struct vprof_summary *summary, const struct vprof_entry *entry,
               GString *detail)
{
   static const char *const reasons[VPROF_LIMIT_COUNT] = {
      [VPROF_LIMIT_HOST_CPU] = "for the host's CPU", [VPROF_LIMIT_GPU] = "for the GPU",
      [VPROF_LIMIT_COMPILE] = "for a compile",       [VPROF_LIMIT_UPLOAD] = "to upload",
      [VPROF_LIMIT_READBACK] = "to read back",       [VPROF_LIMIT_SYNC] = "for an idle host",
      [VPROF_LIMIT_PRESENT] = "to present",
   };
   const char *object = entry->key.texts[1];
   const char *reason = reasons[vprof_stall_limit(summary->context, entry->cause, entry->cost_ns,
                                                  &entry->during_wait)];

   vprof_phrase_rate(detail, entry->totals.calls, divisor(summary), "wait", NULL);
   if (reason)
      g_string_append_printf(detail, " %s", reason);
   return g_strconcat(entry->key.texts[0], object ? " on " : "", object, NULL);
}

void
vprof_summary_write_row(FILE *out, const char *name, uint64_t cost_ns, const char *detail)
{
   /* An object's size is what can best be spared. */
   const char *size = g_utf8_strlen(name, -1) > NAME_WIDTH && g_str_has_suffix(name, ")")
                         ? g_strrstr(name, " (")
                         : NULL;
   g_autofree char *kept = g_strndup(name, size ? (size_t)(size - name) : strlen(name));
   g_autofree char *fitted = vprof_text_fit(kept, NAME_WIDTH);
   g_autofree char *rest = vprof_text_fit(detail, VPROF_TEXT_WIDTH - NAME_WIDTH - 14);

   fprintf(out, "  %s%*s %9s  %s\n", fitted, (int)(NAME_WIDTH - vprof_text_columns(fitted)), "",
           DURATION(cost_ns), rest);
}

/* In a replay it is only glretrace's. */
void
vprof_summary_write_stack(FILE *out, const struct vprof_summary *summary, const char *stack)
{
   if (!vprof_stack_whole(stack) || summary->context->has_markers)
      return;

   g_autofree char *text = vprof_text_fit(vprof_stack_whole(stack), VPROF_TEXT_WIDTH - 7);
   fprintf(out, "    at %s\n", text);
}

static void
write_ranking(FILE *out, const struct vprof_summary *summary, const struct ranking *ranking)
{
   const struct vprof_tally *tally = ranking->tally;
   const char *span = !summary->frames_timed                           ? "in all"
                      : summary->ranked_frames < summary->frames_timed ? "a kept frame"
                                                                       : "a frame";
   const char *steady = tally->steady ? ", without each one's most expensive frame" : "";
   uint64_t frames = ranking->frames ? ranking->frames : divisor(summary);

   if (tally->entries->len)
      fprintf(out, "%s, by %s %s%s\n", ranking->title, ranking->cost, span,
              ranking->note ? ranking->note : steady);
   for (unsigned i = 0; i < MIN(tally->entries->len, VPROF_SUMMARY_TOP); i++) {
      const struct vprof_entry *entry = tally->entries->pdata[i];
      uint64_t shown_ns = vprof_tally_mean_ns(tally, entry, frames);
      g_autoptr(GString) detail = g_string_new(NULL);
      g_autofree char *name = ranking->describe(summary, entry, detail);

      /* The frame that is left out is named where it would have changed the mean much. */
      if (shown_ns < vprof_value_mean(entry->cost_ns, frames) / 5 * 4)
         vprof_phrase(detail, "peak %s", DURATION(entry->peak_ns));
      if (name)
         vprof_summary_write_row(out, name, shown_ns, detail->str);
      if (i == 0)
         vprof_summary_write_stack(out, summary, entry->stack);
   }
}

void
vprof_summary_write_rankings(FILE *out, const struct vprof_summary *summary)
{
   const struct vprof_recorded_context *context = summary->context;
   const char *untimed = context->guest.present
                            ? " (for GPU time: 'shaders', or --gpu-timing serial)"
                            : " (for GPU time: --gpu-timing serial)";
   /* Rejected samples must not make a pass look cheap. */
   struct ranking passes = {"Passes", cost_name(summary, summary->passes_by_gpu), &summary->passes,
                            describe_pass,
                            .frames = summary->passes_by_gpu ? summary->ranked_gpu_frames : 0};
   struct ranking functions = {"Functions", cost_name(summary, !context->times_cpu),
                               &summary->functions, .describe = describe_function};
   struct ranking programs = {"Programs", cost_name(summary, summary->programs_by_gpu),
                              &summary->programs, describe_program,
                              .note = context->timing == VPROF_TIMING_PASS ? untimed : NULL};
   struct ranking stalls = {"Stalls", "time waited", &summary->stalls, .describe = describe_stall};

   write_ranking(out, summary, context->source->sees_driver ? &passes : &functions);
   write_ranking(out, summary, &programs);
   write_ranking(out, summary, &stalls);
   if (summary->passes.entries->len || summary->programs.entries->len ||
       summary->stalls.entries->len)
      fputc('\n', out);
}
