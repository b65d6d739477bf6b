/* SPDX-License-Identifier: MIT */

/* Follows a frame's waits into the other contexts of its process.
 *
 * A context's own records leave three things unexplained: what its thread waited for in another
 * context, what it slept for on a lock, and what the host did while it had none of this one's work.
 * Each is charged as the calls that the others made during the frame are.
 */

#ifndef VPROF_FOLLOW_H
#define VPROF_FOLLOW_H

#include "walk.h"

/* For one walk. It starts as zeros, and reads the other contexts when a frame first needs them. */
struct vprof_wait_follower {
   bool ready;
   GArray *frames; /* what the others did in each; NULL if there are none */
};

/* Changes the frame's shares, and sets what it says of this. */
void vprof_follow_waits(struct vprof_wait_follower *follower, struct vprof_frame *frame);
void vprof_wait_follower_finish(struct vprof_wait_follower *follower);

/* The index of the context's frame that was in progress at a time. Past the last, their number. */
unsigned vprof_frame_index_at(const struct vprof_recorded_context *context, vprof_guest_time time);

#endif
