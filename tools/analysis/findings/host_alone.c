/* SPDX-License-Identifier: MIT */

/* The limit where only the host was recorded: see common/meter/vprof_host_shares.h. */

#include "rule.h"

/* From this part of the frame, the guest may be the limit, however the rest is charged. */
#define MUCH_IDLE 4

static const char *
guest_headline(const struct vprof_metrics *total)
{
   return vprof_sentence(
      "The guest limits the frame: for %s of it, the host and the GPU have no work.",
      vprof_text_percent(total->shares_ns[VPROF_LIMIT_APP], total->frame_ns).text);
}

static const char *
guess_at_guest(const struct vprof_summary *summary)
{
   uint64_t reads = vprof_value_or_0(vprof_metric_mean(&summary->counted, VPROF_METRIC_READBACKS));

   return reads ? vprof_sentence("It reads back %" PRIu64 " time%s a frame, and waits for each; or "
                                 "it may be busy, or asleep.",
                                 reads, reads == 1 ? "" : "s")
                : "That may be the program, its driver, a sleep, or a wait for a round trip.";
}

static const char *
doubt_of(const struct vprof_summary *summary)
{
   const struct vprof_metrics *total = &summary->counted.total;
   uint64_t idle_ns = total->shares_ns[VPROF_LIMIT_APP];

   if (summary->limit == VPROF_LIMIT_APP)
      return total->fence_poll_ns > idle_ns / 2 && !vprof_is_over_vtest(summary->context)
                ? "Much of that passes before the VMM signals a fence, which the guest may be "
                  "waiting for."
                : NULL;
   /* vtest's swap waits for all the work. */
   if (idle_ns < total->frame_ns / MUCH_IDLE || vprof_is_over_vtest(summary->context))
      return NULL;
   return vprof_sentence(
      "But the host is idle for %s, so if the guest works meanwhile, that sets the pace.",
      vprof_text_percent(idle_ns, total->frame_ns).text);
}

void
vprof_check_host_alone(struct vprof_check *check)
{
   const struct vprof_summary *summary = check->summary;
   enum vprof_limit limit = summary->limit;

   if (!vprof_is_host_only(check->context) || !summary->frames_timed ||
       limit == VPROF_LIMIT_CAPPED || limit == VPROF_LIMIT_UNKNOWN)
      return;

   struct vprof_finding *finding = vprof_found(check, NULL, NULL);
   finding->remark = doubt_of(summary);
   if (limit == VPROF_LIMIT_APP) {
      finding->headline = guest_headline(&summary->counted.total);
      finding->evidence = guess_at_guest(summary);
      finding->fix = "'virglprof run' in the guest tells which.";
   } else if (finding->remark) {
      finding->fix = "'virglprof diagnose --pid' on the VMM settles that, and names the stage.";
   } else if (limit == VPROF_LIMIT_SYNC) {
      finding->evidence =
         "The guest's work comes as soon as a fence is signalled, or another context is done.";
   }
}
