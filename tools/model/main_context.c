/* SPDX-License-Identifier: MIT */

/* Chooses the context that a report describes. A menu has more frames than the game behind it. */

#include "common/base/vprof_clock.h"
#include "profile.h"

/* Beyond this a frame is a pause, as of a desktop that has nothing to show. */
#define LONGEST_FRAME_NS (1 * VPROF_S)

struct candidate {
   const struct vprof_recorded_context *context;
   uint64_t covered_ns;
};

static struct candidate
candidate_of(const struct vprof_recorded_context *context)
{
   struct candidate candidate = {context, 0};

   for (unsigned i = 0; i < context->frames->len; i++) {
      const struct vprof_frame_time *frame =
         &g_array_index(context->frames, struct vprof_frame_time, i);

      if (frame->number && frame->duration_ns != VPROF_NONE)
         candidate.covered_ns += MIN(frame->duration_ns, LONGEST_FRAME_NS);
   }
   return candidate;
}

static bool
came_in_turn(const struct vprof_recorded_context *a, const struct vprof_recorded_context *b)
{
   return a->guest.present && vprof_is_same_process(a, b) &&
          (a->last_ns + b->framed_ns <= b->last_ns || b->last_ns + a->framed_ns <= a->last_ns);
}

/* Of two that cover as much, the slower scene matters more; but of two that ran side by side, the
 * slower is a clock or a panel.
 */
static bool
matters_more(const struct candidate *a, const struct candidate *b)
{
   unsigned a_frames = a->context->frames->len, b_frames = b->context->frames->len;

   if (MIN(a->covered_ns, b->covered_ns) <= MAX(a->covered_ns, b->covered_ns) / 10 * 9)
      return a->covered_ns > b->covered_ns;
   return came_in_turn(a->context, b->context) ? a_frames < b_frames : a_frames > b_frames;
}

const struct vprof_recorded_context *
vprof_profile_main_context(const struct vprof_profile *profile, const char *selector,
                           GError **error)
{
   const struct vprof_recorded_context *fullest = vprof_profile_choose(profile, selector, error);

   if (!fullest)
      return NULL;

   struct candidate best = candidate_of(fullest);
   for (unsigned i = 0; i < profile->contexts->len; i++) {
      const struct vprof_recorded_context *context = profile->contexts->pdata[i];
      struct candidate candidate = candidate_of(context);

      if (context->run == fullest->run && context->guest.present == fullest->guest.present &&
          vprof_context_guesses_frames(context) == vprof_context_guesses_frames(fullest) &&
          vprof_context_is_selected(context, selector) && matters_more(&candidate, &best))
         best = candidate;
   }
   return best.context;
}
