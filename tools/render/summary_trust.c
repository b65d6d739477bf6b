/* SPDX-License-Identifier: MIT */

/* How far to trust a summary. */

#include "analysis/findings/findings.h"
#include "phrases.h"
#include "summary_output.h"

#define FIELD(fields, heading, ...) \
   vprof_json_put(fields, NULL, json_pack("[so]", heading, json_sprintf(__VA_ARGS__)))

static void
add_samples(json_t *fields, const struct vprof_recorded_context *context)
{
   uint64_t invalid = vprof_context_invalid_samples(context);
   g_autoptr(GString) reasons = g_string_new(NULL);

   for (unsigned i = VPROF_SAMPLE_VALID + 1; i < VPROF_SAMPLE_STATUS_COUNT; i++) {
      if (context->samples[i])
         vprof_phrase(reasons, "%s %s", COUNT(context->samples[i]), vprof_sample_words[i]);
   }
   FIELD(fields, "Samples", "%s of %s samples rejected%s%s%s", COUNT(invalid),
         COUNT(invalid + context->samples[VPROF_SAMPLE_VALID]), invalid ? " (" : "", reasons->str,
         invalid ? ")" : "");
}

json_t *
vprof_summary_trust(const struct vprof_summary *summary, bool for_page)
{
   static const char *const modes[] = {
      [VPROF_TIMING_OFF] = "timing off",
      [VPROF_TIMING_AUTO] = "timing auto",
      [VPROF_TIMING_PASS] = "timed by pass (approximate where passes overlap)",
      [VPROF_TIMING_DRAW] = "timed by draw",
      [VPROF_TIMING_SERIAL] =
         "timed in serial (which slows frames; the draws' sum is not the frame time)",
   };
   const struct vprof_recorded_context *context = summary->context;
   const struct vprof_metrics *total = &summary->sums.total;
   uint64_t untimed = vprof_minus(summary->frames_timed, summary->sums.measured.gpu_ns);
   bool has_timing = context->host.present || context->timed_by_guest ||
                     (for_page && !context->source->sees_driver);
   json_t *fields = json_array();

   if (has_timing)
      FIELD(fields, "GPU timing", "GPU %s", modes[context->timing]);
   if (has_timing && context->timing != VPROF_TIMING_OFF)
      add_samples(fields, context);
   if (untimed && !vprof_context_gpu_missing(context))
      FIELD(fields, "Frames", "%s without GPU time (%s)", vprof_text_counted(untimed, "frame").text,
            summary->gpu_missing);
   if (context->guest.present && context->host.present && summary->draws)
      FIELD(fields, "Draws", "%s of %s draws joined", COUNT(summary->draws_joined),
            COUNT(summary->draws));
   if (context->source->sees_driver)
      FIELD(fields, "Records", "%s records dropped", COUNT(context->records_dropped));
   if (context->clock.known)
      FIELD(fields, "Clocks", "clocks aligned within %s", DURATION(context->clock.error_ns));
   if (total->compile_estimated_ns)
      FIELD(fields, "Compiling", "%s of compile time estimated from first draws",
            vprof_text_percent(total->compile_estimated_ns, total->compile_ns).text);
   return fields;
}

GString *
vprof_summary_overhead(const struct vprof_summary *summary)
{
   GString *text = g_string_new(NULL);

   for (enum vprof_cpu_side side = 0; summary->frames_timed && side < VPROF_CPU_SIDES; side++) {
      uint64_t cost_ns = vprof_summary_overhead_ns(summary, side);

      if (cost_ns != VPROF_NONE)
         vprof_phrase(text, "%s%s (%.1f%%) %s", text->len ? "" : "recording took about ",
                      DURATION(cost_ns),
                      100.0 * (double)cost_ns / (double)MAX(summary->stats.mean_ns, 1),
                      side == VPROF_CPU_HOST ? "on the host" : "of a frame in the guest");
   }
   return text;
}

void
vprof_summary_write_trust(FILE *out, const struct vprof_summary *summary)
{
   g_autoptr(GPtrArray) caveats = vprof_caveats(summary->profile, summary->context);
   json_auto_t *fields = vprof_summary_trust(summary, false);
   const char *stripped = vprof_summary_stripped(summary);
   GString *text = g_string_new(NULL);

   for (size_t i = 0; i < json_array_size(fields); i++)
      vprof_phrase(text, "%s", json_string_value(json_array_get(json_array_get(fields, i), 1)));
   vprof_phrases_write(out, "Trust", text);
   vprof_phrases_write(out, "Cost", vprof_summary_overhead(summary));
   if (stripped)
      vprof_text_field(out, "Names", "%s", stripped);
   for (unsigned i = 0; i < caveats->len; i++)
      vprof_text_field(out, "Note", "%s", (char *)caveats->pdata[i]);
}
