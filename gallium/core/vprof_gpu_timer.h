/* SPDX-License-Identifier: MIT */

/* Times the GPU from the guest, where no host does: with a stock one, or a driver that has none.
 *
 * It puts timestamps at the ends of passes, and reads them at later submits. It waits for none,
 * but as it ends, and when it times each draw and has run out.
 *
 * It is used where the first pings go unanswered. A host with our hooks that records for itself,
 * but withholds `times`, is left to do the timing.
 *
 * On llvmpipe a pass includes the host's time to issue it. That is taken out with 1,024 draws or
 * more; and where it is over 4 ms, with 128 draws, a link or a large upload.
 */

#ifndef VPROF_GPU_TIMER_H
#define VPROF_GPU_TIMER_H

#include "common/base/vprof_options.h"
#include "common/record/vprof_writer.h"
#include "vprof_call.h"
#include "vprof_stamp_pool.h"

struct vprof_gpu_timer;

struct vprof_gpu_timer_plan {
   struct vprof_tagger *tagger;
   struct pipe_context *pipe;
   const struct pipe_context *driver; /* as in struct vprof_stamp_pool */
   const struct virgl_winsys *real;
};

/* Says in `notes` what it chose. Returns NULL if it cannot time, or is not to. */
struct vprof_gpu_timer *vprof_gpu_timer_create(const struct vprof_gpu_timer_plan *plan,
                                               enum vprof_timing timing,
                                               struct vprof_producer *producer,
                                               struct vprof_stream *notes);
/* The context must have flushed. Waits a bounded time for the last results. Accepts NULL. */
void vprof_gpu_timer_destroy(struct vprof_gpu_timer *timer);

/* Off for NULL. */
enum vprof_timing vprof_gpu_timer_timing(const struct vprof_gpu_timer *timer);

/* Timing each draw can use up the timestamps. A call of this kind must then wait for results. */
bool vprof_gpu_timer_must_await(const struct vprof_gpu_timer *timer, enum vprof_kind kind);
void vprof_gpu_timer_await(struct vprof_gpu_timer *timer);

/* These go inside a timed call, and may flush. */
void vprof_gpu_timer_begin_call(struct vprof_gpu_timer *timer, enum vprof_kind kind,
                                const struct vprof_current_call *call);
void vprof_gpu_timer_end_call(struct vprof_gpu_timer *timer, enum vprof_kind kind,
                              const struct vprof_current_call *call);
void vprof_gpu_timer_set_target(struct vprof_gpu_timer *timer, bool multisampled);
/* The blit in progress resolves a multisampled image. */
void vprof_gpu_timer_note_resolve(struct vprof_gpu_timer *timer);
/* Just before the command buffer is sent, or a local driver flushes. */
void vprof_gpu_timer_submit(struct vprof_gpu_timer *timer);
void vprof_gpu_timer_end_frame(struct vprof_gpu_timer *timer);

#endif
