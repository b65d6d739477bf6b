/* SPDX-License-Identifier: MIT */

/* The summary's most expensive passes, programs and stalls. */

#include "analysis/stalls.h"
#include "model/symbols.h"
#include "phrases.h"
#include "summary_output.h"

#define NAME_WIDTH 44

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

static const char *
span_name(const struct vprof_summary *summary)
{
   if (!summary->frames_timed)
      return "in all";
   return summary->ranked_frames < summary->frames_timed ? "a kept frame" : "a frame";
}

/* Heads a ranking, and returns how many of its entries to list. */
static unsigned
write_heading(FILE *out, const struct vprof_summary *summary, const struct vprof_tally *tally,
              const char *title, const char *cost, const char *note)
{
   if (!note)
      note = tally->steady ? ", without each one's most expensive frame" : "";
   if (tally->entries->len)
      fprintf(out, "%s, by %s %s%s\n", title, cost, span_name(summary), note);
   return MIN(tally->entries->len, VPROF_SUMMARY_TOP);
}

static void
write_entry(FILE *out, const char *name, const struct vprof_tally *tally,
            const struct vprof_entry *entry, uint64_t frames, GString *detail)
{
   uint64_t shown_ns = vprof_tally_mean_ns(tally, entry, frames);

   /* The frame that is left out is named where it would have changed the figure much. */
   if (shown_ns < vprof_value_mean(entry->cost_ns, frames) / 5 * 4)
      vprof_phrase(detail, "peak %s", DURATION(entry->peak_ns));

   /* An object's size is what can best be spared. */
   const char *size = g_utf8_strlen(name, -1) > NAME_WIDTH && g_str_has_suffix(name, ")")
                         ? g_strrstr(name, " (")
                         : NULL;
   g_autofree char *kept = g_strndup(name, size ? (size_t)(size - name) : strlen(name));
   g_autofree char *fitted = vprof_text_fit(kept, NAME_WIDTH);
   g_autofree char *rest = vprof_text_fit(detail->str, VPROF_TEXT_WIDTH - NAME_WIDTH - 14);

   fprintf(out, "  %s%*s %9s  %s\n", fitted, (int)(NAME_WIDTH - vprof_text_columns(fitted)), "",
           DURATION(shown_ns), rest);
}

static void
write_passes(FILE *out, const struct vprof_summary *summary)
{
   const struct vprof_tally *tally = &summary->passes;
   unsigned count = write_heading(out, summary, tally, "Passes",
                                  cost_name(summary, summary->passes_by_gpu), NULL);
   /* Rejected samples must not make a pass look cheap. */
   uint64_t frames = summary->passes_by_gpu && summary->ranked_gpu_frames
                        ? summary->ranked_gpu_frames
                        : divisor(summary);

   for (unsigned i = 0; i < count; i++) {
      const struct vprof_entry *entry = tally->entries->pdata[i];
      const char *target = entry->key.texts[0], *group = entry->key.texts[1];
      g_autofree char *name =
         g_strconcat(group ? group : "", group ? ": " : "", target ? target : "unknown", NULL);
      g_autoptr(GString) detail = g_string_new(NULL);

      vprof_phrase_rate(detail, entry->totals.draws ? entry->totals.draws : entry->totals.calls,
                        divisor(summary), entry->totals.draws ? "draw" : "call", NULL);
      write_entry(out, name, tally, entry, frames, detail);
   }
}

static void
write_programs(FILE *out, const struct vprof_summary *summary)
{
   const struct vprof_tally *tally = &summary->programs;
   const char *note = summary->context->guest.present
                         ? " (for GPU time: 'shaders', or --gpu-timing serial)"
                         : " (for GPU time: --gpu-timing serial)";
   unsigned count =
      write_heading(out, summary, tally, "Programs", cost_name(summary, summary->programs_by_gpu),
                    summary->context->timing == VPROF_TIMING_PASS ? note : NULL);

   for (unsigned i = 0; i < count; i++) {
      const struct vprof_entry *entry = tally->entries->pdata[i];
      g_autofree char *name = vprof_program_name(entry->key.number, entry->label);
      g_autoptr(GString) detail = g_string_new(NULL);

      vprof_phrase_rate(detail, entry->totals.draws, divisor(summary), "draw", NULL);
      write_entry(out, name, tally, entry, divisor(summary), detail);
   }
}

static void
write_functions(FILE *out, const struct vprof_summary *summary)
{
   const struct vprof_tally *tally = &summary->functions;
   unsigned count = write_heading(out, summary, tally, "Functions",
                                  cost_name(summary, !summary->context->times_cpu), NULL);

   for (unsigned i = 0; i < count; i++) {
      const struct vprof_entry *entry = tally->entries->pdata[i];
      g_autoptr(GString) detail = g_string_new(NULL);

      vprof_phrase_rate(detail, entry->totals.calls, divisor(summary), "call", NULL);
      if (entry->cost_ns != VPROF_NONE)
         write_entry(out, entry->key.texts[0], tally, entry, divisor(summary), detail);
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
   const struct vprof_tally *tally = &summary->stalls;
   unsigned count = write_heading(out, summary, tally, "Stalls", "time waited", NULL);

   for (unsigned i = 0; i < count; i++) {
      const struct vprof_entry *entry = tally->entries->pdata[i];
      const char *object = entry->key.texts[1];
      const char *reason = reasons[vprof_stall_limit(summary->context, entry->cause, entry->cost_ns,
                                                     &entry->during_wait)];
      g_autofree char *name = g_strconcat(entry->key.texts[0], object ? " on " : "", object, NULL);
      g_autoptr(GString) detail = g_string_new(NULL);

      vprof_phrase_rate(detail, entry->totals.calls, divisor(summary), "wait", NULL);
      if (reason)
         g_string_append_printf(detail, " %s", reason);
      write_entry(out, name, tally, entry, divisor(summary), detail);

      /* In a replay the stack is only glretrace's. */
      if (i == 0 && vprof_stack_whole(entry->stack) && !summary->context->has_markers) {
         g_autofree char *stack =
            vprof_text_fit(vprof_stack_whole(entry->stack), VPROF_TEXT_WIDTH - 7);
         fprintf(out, "    at %s\n", stack);
      }
   }
}

char *
vprof_program_name(uint64_t number, const char *label)
{
   if (!number)
      return g_strdup("fixed function");
   return label ? g_strdup_printf("program %" PRIu64 " \"%s\"", number, label)
                : g_strdup_printf("program %" PRIu64, number);
}

void
vprof_summary_write_rankings(FILE *out, const struct vprof_summary *summary)
{
   (summary->context->source->sees_driver ? write_passes : write_functions)(out, summary);
   write_programs(out, summary);
   write_stalls(out, summary);
   if (summary->passes.entries->len || summary->programs.entries->len ||
       summary->stalls.entries->len)
      fputc('\n', out);
}
