/* SPDX-License-Identifier: MIT */

/* Decides which of a context's swaps, flushes, waits and markers end a frame, and ends it.
 *
 * A swap is PIPE_FLUSH_END_OF_FRAME; or flush_frontbuffer, which is all that vtest gives; or a swap
 * call that reached neither. Until there is one, vprof_boundary.h guesses.
 */

#ifndef VPROF_FRAME_ENDS_H
#define VPROF_FRAME_ENDS_H

#include "common/record/vprof_boundary.h"

struct vprof_context;

struct vprof_frame_ends {
   uint64_t work;                 /* draws, clears, blits and dispatches, recorded or not */
   uint64_t work_before_transfer; /* Mesa's own blits and draws for it do not count */
   uint64_t swaps;
   uint64_t frame_at_hud;     /* when a shared HUD last recorded this context */
   bool signals_end_of_frame; /* with PIPE_FLUSH_END_OF_FRAME */
   bool maps_to_read;         /* in the glMapBuffer that is in progress */
   struct vprof_boundary_finder finder;
};

/* Something happened that can end a frame, and does if that kind was chosen or found. */
void vprof_frame_boundary(struct vprof_context *ctx, enum vprof_frame_on kind);
/* The same for a swap that presented nothing, and so did not flush. */
void vprof_frame_off_screen_swap(struct vprof_context *ctx);
/* Whether the frames so far may yet turn out to be the start-up. */
bool vprof_frame_ends_are_guessed(const struct vprof_frame_ends *ends);

#endif
