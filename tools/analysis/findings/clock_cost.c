/* SPDX-License-Identifier: MIT */

#include "rule.h"

static void
check_side(struct vprof_check *check, const struct vprof_side *side, const char *name)
{
   uint64_t cost_ns = vprof_slow_clock_ns(side);

   if (cost_ns)
      vprof_found(check,
                  vprof_sentence("Reading the %s's clock takes %s, which inflates short calls.",
                                 name, vprof_text_duration(cost_ns).text),
                  "Check its clock source.");
}

void
vprof_check_clock_cost(struct vprof_check *check)
{
   check_side(check, &check->context->guest, "guest");
   check_side(check, &check->context->host, "host");
}
