/* SPDX-License-Identifier: MIT */

#include "rule.h"

void
vprof_check_gpu_timer(struct vprof_check *check)
{
   const struct vprof_recorded_context *context = check->context;
   const char *note = vprof_context_timing_note(context);
   const uint64_t *samples = context->samples;

   if (!context->host.present && !context->timed_by_guest)
      return;
   if (note)
      vprof_found(check,
                  vprof_sentence(context->timing == VPROF_TIMING_OFF
                                    ? "GPU time is unavailable: %s."
                                    : "Another timer mode was used: %s.",
                                 note),
                  NULL);

   if (context->timing == VPROF_TIMING_PASS &&
       !g_strcmp0(vprof_side_info(&context->guest, "frame_on"), "marker"))
      vprof_found(check, "A frame that a marker ends in mid-pass has no GPU time.",
                  "Flush before the marker, or use --gpu-timing serial.");
   if (context->timing == VPROF_TIMING_PASS && context->off_screen)
      vprof_found(
         check,
         "The swap of a pbuffer does not flush, and a frame that ends in mid-pass has no GPU time.",
         "Call glFinish before it.");

   if (!samples[VPROF_SAMPLE_VALID] &&
       vprof_context_invalid_samples(context) > samples[VPROF_SAMPLE_UNFINISHED])
      vprof_found(check,
                  samples[VPROF_SAMPLE_ZERO]
                     ? "GPU time is unavailable: the host's timer returns only zeros."
                     : "GPU time is unavailable: no sample could be used.",
                  "Try --gpu-timing serial.");
   else if (context->timing == VPROF_TIMING_DRAW &&
            vprof_side_number(&context->host, "immediate") == 0)
      vprof_found(check,
                  "This GPU does not run draws one at a time, so draw timing is wrong on it.",
                  "Use --gpu-timing serial.");
}
