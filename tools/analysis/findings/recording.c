/* SPDX-License-Identifier: MIT */

#include "common/format/vprof_contents.h"
#include "rule.h"

void
vprof_check_recording(struct vprof_check *check)
{
   const struct vprof_recorded_context *context = check->context;
   uint64_t slowed = 0, kept = 0;

   for (unsigned i = 0; i < context->frames->len; i++) {
      slowed += g_array_index(context->frames, struct vprof_frame_time, i).slowed;
      kept += !g_array_index(context->frames, struct vprof_frame_time, i).thinned;
   }
   if (context->slow_ns != VPROF_NONE)
      vprof_found(check,
                  !kept
                     ? vprof_sentence("No frame took over %s, so no calls were kept.",
                                      vprof_text_duration(context->slow_ns).text)
                     : vprof_sentence(
                          "Calls were kept for only %s of %s: the slow ones and their neighbours.",
                          vprof_text_count(kept).text,
                          vprof_text_counted(context->frames->len, "frame").text),
                  NULL);
   if (context->unseen_uploads)
      vprof_found(check,
                  "Uploads are not known in frames in which a buffer was mapped persistently: the "
                  "driver is not told what is written there.",
                  NULL);
   if (context->calls && !context->has_markers && context->is_replay)
      vprof_found(check,
                  "Without --markers, programs and other objects have the replay's numbers, which "
                  "may not be the trace's.",
                  NULL);
   if (context->stops)
      vprof_found(check,
                  vprof_sentence("The program was paused for %s in %s, which statistics leave out.",
                                 vprof_text_duration(context->stopped_ns).text,
                                 vprof_text_counted(context->stops, "frame").text),
                  NULL);
   if (context->has_hud)
      vprof_found(check, "The HUD was on. Its work is not counted, but frames wait for it.", NULL);
   if (slowed)
      vprof_found(check,
                  vprof_sentence("Capturing contents (%s) slowed %s, which statistics leave out.",
                                 vprof_word_list(vprof_content_words, context->contents).text,
                                 vprof_text_counted(slowed, "frame").text),
                  NULL);
}
