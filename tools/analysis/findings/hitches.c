/* SPDX-License-Identifier: MIT */

#include "rule.h"

/* Of the time. */
#define MIN_PERCENT 10

static const char *
chief_cause(const struct vprof_summary *summary)
{
   const struct vprof_entry *group = summary->hitch_groups.entries->pdata[0];
   const char *limit = vprof_limit_word((enum vprof_limit)group->key.number);
   const char *how = group->totals.calls == summary->hitches->len ? ": "
                     : group->cost_ns > summary->hitch_ns / 2     ? ", mostly "
                                                                  : NULL;

   if (!how || !(limit || group->label))
      return "";
   if (limit && group->label && group->key.number != VPROF_LIMIT_GPU)
      return vprof_sentence("%s%s (%s)", how, group->label, limit);
   return vprof_sentence("%s%s", how, group->label ? group->label : limit);
}

void
vprof_check_hitches(struct vprof_check *check)
{
   const struct vprof_summary *summary = check->summary;
   uint64_t count = summary->hitches->len, wall_ns = summary->sums.total.frame_ns;

   if (!count || summary->hitch_ns < wall_ns / 100 * MIN_PERCENT)
      return;

   struct vprof_finding *finding = vprof_found(check, NULL, NULL);
   finding->gain_ns = vprof_value_mean(summary->hitch_ns, summary->frames_timed);
   finding->remark = vprof_sentence(
      "%s of the time goes on %s hitch%s%s.", vprof_text_percent(summary->hitch_ns, wall_ns).text,
      vprof_text_count(count).text, count == 1 ? "" : "es", chief_cause(summary));
}
