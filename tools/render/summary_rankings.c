/* SPDX-License-Identifier: MIT */

/* The summary's most expensive passes, programs and stalls. */

#include "model/symbols.h"
#include "phrases.h"
#include "summary_output.h"

#define NAME_WIDTH 44

struct ranking {
   const char *title, *cost;
   const struct vprof_tally *tally;
   /* Returns an entry's name, or NULL to leave it out. */
   char *(*describe)(const struct vprof_entry *entry, uint64_t frames, GString *detail);
   uint64_t frames;  /* that have the cost, or 0 if all have */
   const char *note; /* or NULL */
   bool omits_compiles;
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
describe_pass(const struct vprof_entry *entry, uint64_t frames, GString *detail)
{
   const char *target = entry->key.texts[0], *group = entry->key.texts[1];

   vprof_phrase_rate(detail, entry->totals.draws ? entry->totals.draws : entry->totals.calls,
                     frames, entry->totals.draws ? "draw" : "call", NULL);
   return g_strconcat(group ? group : "", group ? ": " : "", target ? target : "unknown", NULL);
}

static char *
describe_program(const struct vprof_entry *entry, uint64_t frames, GString *detail)
{
   vprof_phrase_rate(detail, entry->totals.draws, frames, "draw", NULL);
   return vprof_program_name(entry->key.number, entry->label);
}

static char *
describe_function(const struct vprof_entry *entry, uint64_t frames, GString *detail)
{
   vprof_phrase_rate(detail, entry->totals.calls, frames, "call", NULL);
   return entry->cost_ns == VPROF_NONE ? NULL : g_strdup(entry->key.texts[0]);
}

static char *
describe_stall(const struct vprof_entry *entry, uint64_t frames, GString *detail)
{
   static const char *const reasons[VPROF_LIMIT_COUNT] = {
      [VPROF_LIMIT_HOST_CPU] = "for the host's CPU", [VPROF_LIMIT_GPU] = "for the GPU",
      [VPROF_LIMIT_COMPILE] = "for a compile",       [VPROF_LIMIT_UPLOAD] = "to upload",
      [VPROF_LIMIT_READBACK] = "to read back",       [VPROF_LIMIT_SYNC] = "for an idle host",
      [VPROF_LIMIT_PRESENT] = "to present",
   };
   const char *object = entry->key.texts[1];
   const char *reason = reasons[entry->key.number];

   vprof_phrase_rate(detail, entry->totals.calls, frames, "wait", NULL);
   if (reason)
      g_string_append_printf(
         detail, entry->other_waits > entry->totals.calls / 10 ? ", mostly %s" : " %s", reason);
   return g_strconcat(entry->key.texts[0], object ? " on " : "", object, NULL);
}

struct vprof_ranking
vprof_summary_ranking(const char *noun)
{
   return (struct vprof_ranking){{noun, "Time", "Detail"}, .name_width = NAME_WIDTH};
}

void
vprof_summary_add_row(struct vprof_ranking *rows, const char *name, uint64_t cost_ns,
                      const char *detail)
{
   g_autofree char *figure = g_strdup_printf("%9s", DURATION(cost_ns));

   vprof_ranking_add(rows, name, figure, detail);
}

/* In a replay it is only glretrace's. */
void
vprof_summary_add_stack(struct vprof_ranking *rows, const struct vprof_summary *summary,
                        const char *stack)
{
   if (!summary->context->has_markers)
      vprof_ranking_add_stack(rows, vprof_stack_whole(stack));
}

/* Of the leading entries, those that are rare or those that are not. The first get their totals. */
static void
write_entries(FILE *out, const struct vprof_summary *summary, const struct ranking *ranking,
              bool rare)
{
   const struct vprof_tally *tally = ranking->tally;
   const char *span = rare                     ? "in all, for those that few frames have"
                      : !summary->frames_timed ? "in all"
                      : summary->ranked_frames < summary->frames_timed ? "a kept frame"
                                                                       : "a frame";
   const char *steady = tally->steady ? ", without each one's most expensive frame" : "";
   uint64_t frames = ranking->frames ? ranking->frames : divisor(summary);
   struct vprof_ranking rows = vprof_summary_ranking("Name");

   for (unsigned i = 0; i < MIN(tally->entries->len, VPROF_SUMMARY_TOP); i++) {
      const struct vprof_entry *entry = tally->entries->pdata[i];

      if (rare != (!tally->steady && vprof_is_rare(entry->frames, frames)))
         continue;

      uint64_t shown_ns = rare ? entry->cost_ns : vprof_tally_mean_ns(tally, entry, frames);
      uint64_t compile_ns = vprof_totals_compile_ns(&entry->totals);
      g_autoptr(GString) detail = g_string_new(NULL);
      g_autofree char *name = ranking->describe(entry, rare ? 1 : divisor(summary), detail);

      /* What is left out is named where it would have changed the mean much. */
      if (shown_ns < vprof_value_mean(entry->cost_ns, frames) / 5 * 4)
         vprof_phrase(detail, "peak %s", DURATION(entry->peak_ns));
      else if (ranking->omits_compiles && compile_ns > vprof_value_or_0(entry->cost_ns) / 4)
         vprof_phrase(detail, "%s to compile", DURATION(compile_ns));
      if (name)
         vprof_summary_add_row(&rows, name, shown_ns, detail->str);
      if (i == 0)
         vprof_summary_add_stack(&rows, summary, entry->stack);
   }
   vprof_ranking_write(out, &rows, "%s, by %s %s%s", ranking->title, ranking->cost, span,
                       ranking->note && !rare ? ranking->note : steady);
}

static void
write_ranking(FILE *out, const struct vprof_summary *summary, const struct ranking *ranking)
{
   write_entries(out, summary, ranking, false);
   write_entries(out, summary, ranking, true);
}

void
vprof_summary_write_rankings(FILE *out, const struct vprof_summary *summary)
{
   const struct vprof_recorded_context *context = summary->context;
   const char *untimed = context->guest.present
                            ? " (for GPU time: 'shaders', or --gpu-timing serial)"
                            : " (for GPU time: --gpu-timing serial)";
   /* Rejected samples must not make a pass look cheap. */
   struct ranking passes = {"Passes",
                            cost_name(summary, summary->rankings.passes_by_gpu),
                            &summary->rankings.passes,
                            describe_pass,
                            .frames =
                               summary->rankings.passes_by_gpu ? summary->ranked_gpu_frames : 0,
                            .omits_compiles = true};
   struct ranking functions = {"Functions", cost_name(summary, !context->times_cpu),
                               &summary->rankings.functions, .describe = describe_function};
   struct ranking programs = {"Programs",
                              cost_name(summary, summary->rankings.programs_by_gpu),
                              &summary->rankings.programs,
                              describe_program,
                              .note = context->timing == VPROF_TIMING_PASS ? untimed : NULL,
                              .omits_compiles = true};
   struct ranking stalls = {"Stalls", "time waited", &summary->rankings.stalls,
                            .describe = describe_stall};

   write_ranking(out, summary, context->source->sees_driver ? &passes : &functions);
   write_ranking(out, summary, &programs);
   write_ranking(out, summary, &stalls);
   if (summary->rankings.passes.entries->len || summary->rankings.programs.entries->len ||
       summary->rankings.stalls.entries->len)
      vprof_text_gap(out);
}
