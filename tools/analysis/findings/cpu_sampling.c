/* SPDX-License-Identifier: MIT */

#include "rule.h"

const char *
vprof_how_to_sample(const struct vprof_recorded_context *context, enum vprof_cpu_side side)
{
   struct vprof_cpu_sampling sampling = vprof_cpu_sampling(context, side);

   if (sampling.method || sampling.why_not ||
       !(side == VPROF_CPU_HOST ? context->host.present : context->guest.present))
      return NULL;
   return side == VPROF_CPU_HOST
             ? "The host's CPU was not sampled. Its owner can allow that, with 'samples' in "
               "VIRGLPROF_HOST_ALLOW."
             : "The guest's CPU was not sampled. 'virglprof run' does that, unless given --sample "
               "off.";
}

void
vprof_check_cpu_sampling(struct vprof_check *check)
{
   static const char *const whose[VPROF_CPU_SIDES] = {"program", "VMM"};

   for (enum vprof_cpu_side side = 0; side < VPROF_CPU_SIDES; side++) {
      struct vprof_cpu_sampling sampling = vprof_cpu_sampling(check->context, side);

      if (sampling.why_not)
         vprof_found(check,
                     vprof_sentence("The %s's CPU was not sampled%s: %s.", whose[side],
                                    sampling.method ? " to the end" : "", sampling.why_not),
                     NULL);
      if (sampling.threads_left_out)
         vprof_found(check,
                     vprof_sentence("%s of the %s could not be sampled: %s.",
                                    vprof_text_counted(sampling.threads_left_out, "thread").text,
                                    whose[side],
                                    sampling.method == VPROF_CPU_METHOD_TIMER
                                       ? "a signal is not safe on a small stack, or in a sandbox"
                                       : "perf events were refused, or locked memory ran out"),
                     NULL);
      if (sampling.lost > sampling.taken / 20)
         vprof_found(
            check,
            vprof_sentence("%s of the %s's CPU samples came faster than they could be "
                           "unwound, so functions' times are too low.",
                           vprof_text_percent(sampling.lost, sampling.lost + sampling.taken).text,
                           whose[side]),
            "Give --sample a lower rate.");
   }
}
