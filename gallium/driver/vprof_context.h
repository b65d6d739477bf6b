/* SPDX-License-Identifier: MIT */

/* A wrapped context, which puts the parts together. They know neither this nor each other.
 *
 * The driver's own pipe_context has its function table replaced in place,
 * instead of being put inside another. Views and surfaces then keep their
 * owner, entry points that are not known here pass through, and the flushes
 * that the driver makes from inside other calls can be seen.
 */

#ifndef VPROF_CONTEXT_H
#define VPROF_CONTEXT_H

#include "gallium/contents/vprof_contents.h"
#include "gallium/core/vprof_attachment.h"
#include "gallium/stubs/vprof_stub_state.h"
#include "vprof_frame_ends.h"
#include "vprof_slow_paths.h"

struct vprof_context {
   struct vprof_context_base base;
   struct vprof_frame_ends ends;
   struct vprof_tracer tracer;
   struct vprof_slow_path_clues clues;
   struct vprof_contents contents;
   struct vprof_stubs stubs;
   struct vprof_attachment attachment;
   struct vprof_context_info info;

   struct pipe_context *pipe;
   struct gl_context *gl; /* NULL in the driver's own contexts, which are never recorded */
   bool started;          /* it is a GL context of this process, set up and not finished */
   struct vprof_desired_state desired;
   struct pipe_context real; /* only the function pointers are valid */
};

/* NULL unless it is wrapped. */
static inline struct vprof_context *
vprof_context(const struct pipe_context *pipe)
{
   return (struct vprof_context *)pipe->vprof;
}

/* Leaves the context unwrapped if there is no memory. */
void vprof_context_wrap(struct pipe_context *pipe);

/* Counts a frame, and takes up the desired state for the next. */
void vprof_context_next_frame(struct vprof_context *ctx);
/* Takes it up between calls, since a context may end no frames at all. */
void vprof_context_follow(struct vprof_context *ctx);
/* Leaves its recording, and hands over all records, the host's too. Calls the driver. */
void vprof_context_leave(struct vprof_context *ctx);
/* The same, for good. */
void vprof_context_finish(struct vprof_context *ctx);
/* Stops for good, touching nothing: for a context inherited through fork(). */
void vprof_context_disown(struct vprof_context *ctx);

/* The calling thread's current context. The second is NULL if another thread drives it too. */
extern _Thread_local struct vprof_context *vprof_bound_context;
struct vprof_context *vprof_context_current(void);

/* Adds to a metric of the calling thread's frame, unless this is the HUD's work or our own. */
void vprof_count(enum vprof_metric metric, uint64_t amount);

#endif
