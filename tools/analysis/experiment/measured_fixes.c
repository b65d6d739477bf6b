/* SPDX-License-Identifier: MIT */

/* An experiment's findings: what its unstubbed frames show, and what each fix gained. */

#include "diagnosis.h"

#include <math.h>

static const enum vprof_slow_path paths[VPROF_FIX_COUNT] = {
#define X(name, safe) VPROF_SLOW_##name,
   VPROF_FIXES(X)
#undef X
};

struct fix_reader {
   const struct vprof_evidence *evidence;
   GArray *unstubbed; /* frames' numbers */
   uint32_t round;
   uint64_t images[VPROF_ARM_COUNT]; /* of that round, or 0 */
   const char *verdicts[VPROF_FIX_COUNT];
};

/* The fixes come at one end of a round, so a scene that is still in two arms may have moved by
 * then. One round with the same image shows that a fix can keep it.
 */
static void
end_round(struct fix_reader *reader)
{
   uint64_t base = reader->images[VPROF_ARM_BASE];

   for (unsigned fix = 0;
        base && base == reader->images[VPROF_ARM_PLACEBO] && fix < VPROF_FIX_COUNT; fix++) {
      uint64_t image = reader->images[VPROF_ARM_FIRST_FIX + fix];

      if (image == base)
         reader->verdicts[fix] = "same";
      else if (image && !reader->verdicts[fix])
         reader->verdicts[fix] = "changed";
   }
   memset(reader->images, 0, sizeof(reader->images));
}

static void
read_frame(void *data, const struct vprof_frame *frame)
{
   struct fix_reader *reader = data;
   const struct vprof_stubbing *stubbing = &frame->stubbing;

   if (stubbing->round != reader->round)
      end_round(reader);
   reader->round = stubbing->round;
   if (frame->image && stubbing->arm < VPROF_ARM_COUNT)
      reader->images[stubbing->arm] = frame->image;
   if (stubbing->round && !stubbing->stubs && stubbing->age >= reader->evidence->settling_frames)
      g_array_append_vals(reader->unstubbed, &frame->number, 1);
}

GArray *
vprof_diagnosis_findings(const struct vprof_diagnosis *diagnosis,
                         const struct vprof_evidence *evidence,
                         const struct vprof_recorded_context *context)
{
   g_autoptr(GArray) unstubbed = g_array_new(false, false, sizeof(uint64_t));
   struct fix_reader reader = {evidence, .unstubbed = unstubbed};
   struct vprof_measured_gain measured[VPROF_SLOW_PATH_COUNT] = {{0}};
   struct vprof_summary summary;

   if (!context || diagnosis->doubt == VPROF_DOUBT_TOO_SHORT)
      return g_array_new(false, false, sizeof(struct vprof_finding));

   vprof_walk(context, &(struct vprof_visitor){.frame = read_frame, .data = &reader});
   end_round(&reader);
   for (unsigned fix = 0; fix < VPROF_FIX_COUNT; fix++) {
      struct vprof_estimate gain =
         vprof_estimate_product(diagnosis->savings[VPROF_ARM_FIRST_FIX + fix], diagnosis->frame_ns);

      measured[paths[fix]] =
         (struct vprof_measured_gain){isfinite(gain.low) && isfinite(gain.high), gain.value,
                                      gain.low, gain.high, reader.verdicts[fix]};
   }

   vprof_summary_init_frames(&summary, evidence->profile, context, unstubbed);

   GArray *findings = vprof_findings(&summary, measured);
   vprof_summary_finish(&summary);
   return findings;
}
