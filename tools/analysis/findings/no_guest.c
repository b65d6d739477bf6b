/* SPDX-License-Identifier: MIT */

#include "rule.h"

#define DURATION(ns) vprof_text_duration(ns).text

char *
vprof_host_sentence(uint64_t frame_ns, uint64_t cpu_ns, uint64_t gpu_ns)
{
   GString *text = g_string_new(NULL);

   g_string_printf(text, "In a frame of %s, the host spends %s on its CPU", DURATION(frame_ns),
                   DURATION(cpu_ns));
   if (gpu_ns != VPROF_NONE)
      g_string_append_printf(text, " and %s on the GPU", DURATION(gpu_ns));
   return g_string_free(g_string_append_c(text, '.'), false);
}

static char *
profile_sentence(uint64_t frame_ns, uint64_t cpu_ns, uint64_t gpu_ns)
{
   GString *text = g_string_new(NULL);

   g_string_printf(text, "In a frame of %s, the calls take", DURATION(frame_ns));
   if (cpu_ns != VPROF_NONE)
      g_string_append_printf(text, " %s on the CPU%s", DURATION(cpu_ns),
                             gpu_ns != VPROF_NONE ? " and" : "");
   if (gpu_ns != VPROF_NONE || cpu_ns == VPROF_NONE)
      g_string_append_printf(text, " %s on the GPU", DURATION(gpu_ns));
   return g_string_free(g_string_append_c(text, '.'), false);
}

void
vprof_check_no_guest(struct vprof_check *check)
{
   const struct vprof_summary *summary = check->summary;
   uint64_t frame_ns = summary->stats.mean_ns;
   uint64_t host_ns = vprof_metric_mean(&summary->sums, VPROF_METRIC_HOST_NS);
   uint64_t gpu_ns = vprof_metric_mean(&summary->sums, VPROF_METRIC_GPU_NS);

   if (check->context->guest.present || !summary->frames_timed ||
       summary->limit != VPROF_LIMIT_UNKNOWN)
      return;

   struct vprof_finding *finding = vprof_found(check, NULL, NULL);
   if (check->context->source->sees_driver) {
      finding->headline = vprof_keep(vprof_host_sentence(frame_ns, host_ns, gpu_ns));
      finding->evidence = "Only the host was recorded, and not all of the GPU's time, so what "
                          "limits the frame is not known.";
   } else {
      finding->headline = vprof_keep(profile_sentence(frame_ns, summary->guest_ns, gpu_ns));
      finding->evidence =
         "A profile has no swaps or waits, so it cannot say what limits the frame.";
      finding->fix = "'virglprof run' on the trace can.";
   }
}
