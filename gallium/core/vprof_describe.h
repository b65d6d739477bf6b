/* SPDX-License-Identifier: MIT */

/* Tells a capture about a context, whether or not that is recording.
 *
 * These touch neither the driver nor the context's own stream. So the control
 * thread can list a context that is idle, or busy on another thread. Each does
 * nothing if the recording is NULL.
 */

#ifndef VPROF_DESCRIBE_H
#define VPROF_DESCRIBE_H

#include "common/record/vprof_stream.h"
#include "vprof_context_info.h"
#include "vprof_recording.h"

/* Returns a stream for notes on the context, or NULL. */
struct vprof_stream *vprof_describe_begin(struct vprof_recording *recording,
                                          const struct vprof_context_info *info);
/* The context may never record, so this leaves its lane as having ended in good order. */
void vprof_describe_end(struct vprof_stream *stream);

void vprof_describe_context(struct vprof_recording *recording,
                            const struct vprof_context_info *info);
/* The file is being closed without the context's last GPU times. */
void vprof_describe_undrained(struct vprof_recording *recording,
                              const struct vprof_context_info *info);

#endif
