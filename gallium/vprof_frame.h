/* SPDX-License-Identifier: MIT */

/* Counts a context's frames, and records each one's totals. */

#ifndef VPROF_FRAME_H
#define VPROF_FRAME_H

#include "common/vprof_options.h"

struct vprof_context;

/* Starts the clock of the first recorded frame. */
void vprof_frame_begin(struct vprof_context *ctx);

/* Something happened that can end a frame, and does if the user chose that kind. */
void vprof_frame_boundary(struct vprof_context *ctx, enum vprof_frame_on kind);

#endif
