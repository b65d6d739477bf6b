/* SPDX-License-Identifier: MIT */

/* Counts a context's frames, and records each one's totals. */

#ifndef VPROF_FRAME_H
#define VPROF_FRAME_H

#include "common/base/vprof_clock.h"
#include "common/base/vprof_options.h"

struct vprof_context;
struct vprof_thread;

/* Starts the clock of the first recorded frame. */
void vprof_frame_begin(struct vprof_context *ctx);

/* A frame that passes from thread to thread is accounted to each while it holds the context. */
void vprof_frame_release(struct vprof_context *ctx);
void vprof_frame_take_over(struct vprof_context *ctx, struct vprof_thread *thread,
                           vprof_guest_time now);

/* Something happened that can end a frame, and does if that kind was chosen or found. */
void vprof_frame_boundary(struct vprof_context *ctx, enum vprof_frame_on kind);
/* The same for a swap that presented nothing, and so did not flush. */
void vprof_frame_off_screen_swap(struct vprof_context *ctx);
/* Whether its frames so far may yet turn out to be its start-up. */
bool vprof_frame_is_guessed(const struct vprof_context *ctx);

#endif
