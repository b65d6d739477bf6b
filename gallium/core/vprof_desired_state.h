/* SPDX-License-Identifier: MIT */

/* What a process's contexts are to be doing.
 *
 * The control thread never calls a driver. It publishes this, and each context
 * takes a copy when it is next between frames. Until then that costs it one load.
 *
 * A context that ends no frames of its own follows at its next flush.
 */

#ifndef VPROF_DESIRED_STATE_H
#define VPROF_DESIRED_STATE_H

#include "vprof_recording.h"

struct vprof_desired_state {
   uint32_t generation;
   struct vprof_recording *recordings[VPROF_ROLE_COUNT]; /* each held, or NULL */
   struct vprof_experiment *experiment;                  /* or NULL */
   uint32_t stubs;
   uint64_t only_program;
   uint32_t contents;
   bool metered; /* the HUD or `top` wants each frame's figures */
};

/* Returns the generation that they were given. */
uint32_t vprof_desired_state_publish(const struct vprof_desired_state *desired);

uint32_t vprof_desired_state_generation(void);
/* Replaces a copy, which may be all zeros, with the newest. */
void vprof_desired_state_refresh(struct vprof_desired_state *desired);
void vprof_desired_state_finish(struct vprof_desired_state *desired);

/* The newest generation that some context has taken up between two frames. */
uint32_t vprof_desired_state_applied(void);
void vprof_desired_state_mark_applied(uint32_t taken_up);

/* This one holds at once, since it says where the frames end. */
enum vprof_frame_on vprof_desired_state_frame_on(void);
void vprof_desired_state_set_frame_on(enum vprof_frame_on frame_on);

/* Around fork(). The child forgets its parent's. */
void vprof_desired_state_lock(void);
void vprof_desired_state_unlock(bool in_child);

#endif
