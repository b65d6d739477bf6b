/* SPDX-License-Identifier: MIT */

#include "rule.h"

/* Of the time. A limit that holds for less is left to the table. */
#define MIN_PERCENT 10

void
vprof_check_phases(struct vprof_check *check)
{
   const GArray *phases = check->summary->phases;
   struct vprof_metrics held = {0};
   g_autoptr(GString) list = g_string_new(NULL);
   bool differs = false;

   for (unsigned i = 0; i < phases->len; i++) {
      const struct vprof_phase *phase = &g_array_index(phases, struct vprof_phase, i);

      held.frame_ns += phase->wall_ns;
      held.shares_ns[phase->limit] += phase->wall_ns;
   }
   held.shares_ns[VPROF_LIMIT_UNKNOWN] = 0;

   for (enum vprof_limit limit; (limit = vprof_metrics_limit(&held)) != VPROF_LIMIT_UNKNOWN &&
                                held.shares_ns[limit] >= held.frame_ns / 100 * MIN_PERCENT;
        held.shares_ns[limit] = 0) {
      bool first = !list->len;

      g_string_append_printf(list, "%s%s for %s%s", first ? "" : ", ", vprof_limit_word(limit),
                             vprof_text_percent(held.shares_ns[limit], held.frame_ns).text,
                             first ? " of the time" : "");
      differs |= limit != check->summary->limit;
   }
   if (differs)
      vprof_found(check, NULL, NULL)->remark =
         vprof_sentence("Across %u phases, the limit is %s.", phases->len, list->str);
}
