/* SPDX-License-Identifier: MIT */

#include "rule.h"

char *
vprof_suggest_boundary(const struct vprof_recorded_context *context)
{
   static const struct {
      enum vprof_frame_on boundary;
      const char *event;
   } preferred[] = {
      {VPROF_FRAME_ON_SWAP, "swaps buffers"},           {VPROF_FRAME_ON_FINISH, "calls glFinish"},
      {VPROF_FRAME_ON_MARKER, "inserts debug markers"}, {VPROF_FRAME_ON_READBACK, "reads back"},
      {VPROF_FRAME_ON_FLUSH, "calls glFlush"},
   };

   for (unsigned i = 0; i < G_N_ELEMENTS(preferred); i++) {
      if (context->boundaries_seen & 1u << preferred[i].boundary)
         return g_strdup_printf("It %s, though: try --frame-on %s.", preferred[i].event,
                                vprof_frame_on_words[preferred[i].boundary]);
   }
   return g_strdup("Have it call glFlush or glFinish after each frame's drawing.");
}

static const char *
why_none_ended(const struct vprof_profile *profile, const struct vprof_recorded_context *context)
{
   const char *wanted = vprof_side_info(&context->guest, "frames");
   const char *frame_on = vprof_side_info(&context->guest, "frame_on");
   bool truncated = vprof_context_is_truncated(profile, context);

   if (!context->source->sees_driver)
      return "The profile has no frame_end line, and so no whole frame.";
   if (context->level == VPROF_LEVEL_OFF)
      return "Nothing was recorded, because recording was off and no 'ctl start' came.";
   if (!context->guest.present && (context->width || !truncated))
      return "No frames could be told apart, as with a program that has no window. These are "
             "totals.";
   if (truncated)
      return "The capture ends before its first whole frame.";
   if (wanted && !context->calls)
      return vprof_sentence("Nothing was recorded: the program ended before frames %s.", wanted);
   if (!g_strcmp0(frame_on, "auto"))
      return "The program ended no frame in this context. These are totals.";
   return vprof_sentence("The program ended no frame: it made no %s.",
                         frame_on ? frame_on : "swap");
}

static const char *
why_none_timed(const struct vprof_summary *summary)
{
   const struct vprof_recorded_context *context = summary->context;
   const GArray *frames = context->frames;

   if (!context->source->sees_driver && !context->times_cpu && !context->times_gpu)
      return "Every time in the profile is 0, so nothing was measured.";
   if (summary->frames_slowed)
      return "Capturing contents slowed the frames, so there are no statistics. "
             "'virglprof inspect' shows the contents.";
   if (summary->frames > 1)
      return "The length of no frame is known.";
   if (summary->frames)
      return "There is only frame 0 to go by, which holds the start-up and is left out of "
             "statistics.";
   if (!frames->len)
      return why_none_ended(summary->profile, context);
   return vprof_sentence("No frame is in that range: the capture has frames %" PRIu64 " to %" PRIu64
                         ".",
                         g_array_index(frames, struct vprof_frame_time, 0).number,
                         g_array_index(frames, struct vprof_frame_time, frames->len - 1).number);
}

void
vprof_check_no_frames(struct vprof_check *check)
{
   const struct vprof_recorded_context *context = check->context;

   if (check->summary->frames_timed)
      return;

   struct vprof_finding *finding = vprof_found(check, NULL, NULL);
   bool recorded = context->guest.present && context->level != VPROF_LEVEL_OFF &&
                   (context->calls || !vprof_side_info(&context->guest, "frames"));

   finding->headline = why_none_timed(check->summary);
   if (recorded && !context->frames->len && !vprof_context_is_truncated(check->profile, context) &&
       (check->summary->unfinished_draws || context->boundaries_seen))
      finding->fix = vprof_keep(vprof_suggest_boundary(context));
}
