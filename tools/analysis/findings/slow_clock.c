/* SPDX-License-Identifier: MIT */

#include "rule.h"

#define SLOW_CLOCK_NS 300

static void
check_side(struct vprof_check *check, const struct vprof_side *side, const char *name)
{
   uint64_t cost_ns = vprof_side_number(side, "clock_read_ns");

   if (cost_ns != VPROF_NONE && cost_ns >= SLOW_CLOCK_NS)
      vprof_found(check,
                  vprof_sentence("Reading the %s's clock takes %s, which inflates short calls.",
                                 name, vprof_text_duration(cost_ns).text),
                  "Check its clock source.");
}

void
vprof_check_slow_clock(struct vprof_check *check)
{
   check_side(check, &check->context->guest, "guest");
   check_side(check, &check->context->host, "host");
}
