/* SPDX-License-Identifier: MIT */

#include "diff_findings.h"

#include "analysis/findings/findings.h"

/* Of the frame. One that is only just listed would come and go by chance. */
#define CLEAR_GAIN 0.06

static bool
has(const GArray *findings, const struct vprof_rule *rule)
{
   for (unsigned i = 0; i < findings->len; i++) {
      if (g_array_index(findings, struct vprof_finding, i).rule == rule)
         return true;
   }
   return false;
}

void
vprof_diff_findings(const struct vprof_comparison *comparison, GPtrArray *only[VPROF_AGES])
{
   GArray *found[VPROF_AGES];
   uint64_t frame_ns[VPROF_AGES];
   bool comparable = !comparison->in_totals &&
                     vprof_have_same_sides(vprof_comparison_context(comparison, VPROF_OLD),
                                           vprof_comparison_context(comparison, VPROF_NEW));

   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      const struct vprof_recorded_context *context = vprof_comparison_context(comparison, age);

      only[age] = g_ptr_array_new();
      comparable &=
         vprof_side_sees_slow_paths(context->guest.present ? &context->guest : &context->host);
   }
   if (!comparable)
      return;

   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      struct vprof_summary summary;

      vprof_summary_init(&summary, comparison->runs[age].profile,
                         vprof_comparison_context(comparison, age), comparison->range);
      found[age] = vprof_findings(&summary, NULL);
      frame_ns[age] = summary.stats.mean_ns;
      vprof_summary_finish(&summary);
   }

   /* What stays as it was is a larger part of a frame that got shorter, and has not come. */
   double least_ns = CLEAR_GAIN * (double)MAX(frame_ns[VPROF_OLD], frame_ns[VPROF_NEW]);
   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      for (unsigned i = 0; i < found[age]->len; i++) {
         const struct vprof_finding *finding = &g_array_index(found[age], struct vprof_finding, i);

         if (!has(found[!age], finding->rule) &&
             ((double)finding->gain_ns >= least_ns || finding->hitch_ns > frame_ns[age]))
            g_ptr_array_add(only[age], (char *)finding->rule->id);
      }
   }
   g_array_unref(found[VPROF_OLD]);
   g_array_unref(found[VPROF_NEW]);
}
