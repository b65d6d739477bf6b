/* SPDX-License-Identifier: MIT */

/* Tells a capture about a context, whether or not that is recording.
 *
 * These touch neither the driver nor the context's own stream. So the control
 * thread can list a context that is idle, or busy on another thread.
 */

#ifndef VPROF_DESCRIBE_H
#define VPROF_DESCRIBE_H

#include "vprof_recording.h"

struct vprof_context;

/* With `late`, also lists the programs that its share group has linked. */
void vprof_describe_context(struct vprof_recording *recording, const struct vprof_context *ctx,
                            bool late);
/* It has met a frame boundary that is not of the chosen kind. */
void vprof_describe_boundary(struct vprof_recording *recording, const struct vprof_context *ctx,
                             enum vprof_frame_on kind);
/* The file is being closed without the context's last GPU times. */
void vprof_describe_undrained(struct vprof_recording *recording, const struct vprof_context *ctx);
/* What recording has cost a frame so far. It is kept even where the frame's own records are not. */
void vprof_describe_overhead(struct vprof_recording *recording, const struct vprof_context *ctx,
                             uint64_t frame_ns);
/* For a context that is not recording as its frames are numbered afresh. */
void vprof_describe_restart(struct vprof_recording *recording, const struct vprof_context *ctx);

#endif
