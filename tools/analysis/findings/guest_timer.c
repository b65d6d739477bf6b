/* SPDX-License-Identifier: MIT */

#include "rule.h"

void
vprof_check_guest_timer(struct vprof_check *check)
{
   const struct vprof_recorded_context *context = check->context;

   if (!vprof_context_infers_host(context) || !context->samples[VPROF_SAMPLE_VALID])
      return;

   const char *blur =
      context->method == VPROF_METHOD_BRACKETS ? ""
      : context->method == VPROF_METHOD_ISSUES && context->timing == VPROF_TIMING_PASS
         ? " On llvmpipe, a pass includes its vertex work and the time to issue "
           "it, unless its draws are many and that time is long."
         : " Here GPU time includes the host's time to issue the draws.";
   vprof_found(
      check,
      vprof_sentence("The GPU was timed from the guest. The host's work is not seen: it is "
                     "taken to be busy while the GPU waits for what was sent, though that "
                     "may be for another program.%s",
                     blur),
      NULL);
}
