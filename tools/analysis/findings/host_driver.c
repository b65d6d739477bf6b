/* SPDX-License-Identifier: MIT */

#include "rule.h"

/* Of the time. */
#define LEAST_PART 10

void
vprof_check_host_driver(struct vprof_check *check)
{
   const struct vprof_recorded_context *context = check->context;

   if (context->framed_ns && context->driver_thread_ns > context->framed_ns / LEAST_PART)
      vprof_found(check,
                  context->timing == VPROF_TIMING_PASS
                     ? "The host's driver works on a thread of its own. That time is given to no "
                       "call, and a pass's GPU time may include the wait for it."
                     : "The host's driver works on a thread of its own, whose time is given to no "
                       "call.",
                  "GALLIUM_THREAD=0 on the host turns that off.");
   if (context->timing == VPROF_TIMING_DRAW && context->frames->len > 1 &&
       context->host_overhead_ns > context->framed_ns / LEAST_PART)
      vprof_found(
         check,
         vprof_sentence("Timing each draw took the host %s a frame, which may move the limit.",
                        vprof_text_duration(context->host_overhead_ns / context->frames->len).text),
         "--gpu-timing pass costs less.");
}
