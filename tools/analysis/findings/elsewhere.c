/* SPDX-License-Identifier: MIT */

#include "rule.h"

void
vprof_check_elsewhere(struct vprof_check *check)
{
   const struct vprof_summary *summary = check->summary;
   uint64_t wall_ns = summary->sums.total.frame_ns;

   if (summary->limit == VPROF_LIMIT_CAPPED)
      return;
   if (summary->limit == VPROF_LIMIT_APP && vprof_summary_waits_for_thread(summary)) {
      vprof_found(check, NULL, NULL)->remark =
         vprof_sentence("For %s of the time it waits for its thread \"%s\".",
                        vprof_text_percent(summary->thread_ns, wall_ns).text, summary->thread);
   } else if (summary->followed) {
      vprof_found(check, NULL, NULL)->remark =
         vprof_sentence("For %s of the time it waits for context %s.",
                        vprof_text_percent(summary->followed_ns, wall_ns).text,
                        vprof_keep(vprof_context_selector(check->profile, summary->followed)));
   }
}
