/* SPDX-License-Identifier: MIT */

/* Chooses the context that a report describes. A menu has more frames than the game behind it. */

#include "common/base/vprof_clock.h"
#include "profile.h"

/* Beyond this a frame is a pause, as of a desktop that has nothing to show. */
#define LONGEST_FRAME_NS (1 * VPROF_S)

static uint64_t
covered_ns(const struct vprof_recorded_context *context)
{
   uint64_t total_ns = 0;

   for (unsigned i = 0; i < context->frames->len; i++) {
      const struct vprof_frame_time *frame =
         &g_array_index(context->frames, struct vprof_frame_time, i);

      if (frame->number && frame->duration_ns != VPROF_NONE)
         total_ns += MIN(frame->duration_ns, LONGEST_FRAME_NS);
   }
   return total_ns;
}

bool
vprof_came_in_turn(const struct vprof_recorded_context *a, const struct vprof_recorded_context *b)
{
   return a->guest.present && vprof_is_same_process(a, b) &&
          (a->last_ns + b->framed_ns <= b->last_ns || b->last_ns + a->framed_ns <= a->last_ns);
}

/* Of two that cover as much, the slower scene matters more; but of two that ran side by side, the
 * slower is a clock or a panel.
 */
static bool
matters_more(const struct vprof_recorded_context *a, const struct vprof_recorded_context *b)
{
   return vprof_came_in_turn(a, b) ? a->frames->len < b->frames->len
                                   : a->frames->len > b->frames->len;
}

static bool
is_rival(const struct vprof_recorded_context *context, const struct vprof_recorded_context *fullest,
         const char *selector)
{
   return context->run == fullest->run && context->guest.present == fullest->guest.present &&
          vprof_context_guesses_frames(context) == vprof_context_guesses_frames(fullest) &&
          vprof_is_chosen_last(context) == vprof_is_chosen_last(fullest) &&
          vprof_context_is_selected(context, selector);
}

const struct vprof_recorded_context *
vprof_profile_main_context(const struct vprof_profile *profile, uint64_t run, const char *selector,
                           GError **error)
{
   const struct vprof_recorded_context *fullest =
      vprof_profile_choose_in_run(profile, run, selector, error);
   const struct vprof_recorded_context *best = NULL;
   uint64_t most_ns = 0;

   for (unsigned i = 0; fullest && i < profile->contexts->len; i++) {
      if (is_rival(profile->contexts->pdata[i], fullest, selector))
         most_ns = MAX(most_ns, covered_ns(profile->contexts->pdata[i]));
   }
   for (unsigned i = 0; most_ns && i < profile->contexts->len; i++) {
      const struct vprof_recorded_context *context = profile->contexts->pdata[i];

      if (is_rival(context, fullest, selector) && covered_ns(context) > most_ns / 10 * 9 &&
          (!best || matters_more(context, best)))
         best = context;
   }
   return best ? best : fullest;
}
