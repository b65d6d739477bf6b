/* SPDX-License-Identifier: MIT */

/* Measures one context's GPU time, in one of three ways.
 *
 *   pass    a timestamp where each render pass ends
 *   draw    timestamps around each draw
 *   serial  the same, with each draw on its own between two glFinish calls
 *
 * Only timestamps are used, because an elapsed-time query would collide with
 * the guest's own. Results wait in a bounded queue, and are read when they are
 * ready and the context is current, and never by blocking.
 *
 * A tiled renderer keeps no order among the work that it has been given, so
 * there each pass is flushed as it ends. In hardware it gets no stamp in
 * mid-pass, and is asked only for results that are behind a signalled fence.
 *
 * There a pass is measured from when it has been issued whole, or from the end of the pass before
 * if that is later. From its first command, decoding and compiling would count as GPU time. The
 * price is that work which the driver starts early, for a pass that outgrows its buffers, is
 * missed. Where the self-test shows that draws run in order, a pass has a stamp at each end
 * instead.
 *
 * A sample ends before a transfer, a compile or a barrier, whose time is not the pass's; but not on
 * a hardware tiler, where a stamp may store and reload every tile.
 */

#ifndef VPROF_GPU_H
#define VPROF_GPU_H

#include "common/base/vprof_options.h"
#include "common/record/vprof_stream.h"
#include "virgl/core/vprof_sample.h"
#include "vprof_counters.h"

struct vprof_pending {
   uint64_t position;
   enum vprof_gpu_work work;
   bool timed;
   bool counted;
   bool settles; /* ends a submit */
   GLsync fence; /* after that submit, on a hardware tiler; or NULL */
   bool disjoint;
   uint64_t lost; /* samples of that submit that found the queue full */
   GLuint begin_query, end_query;
   vprof_host_time begin_issued, end_issued, pass_issued;
   vprof_host_time started, finished; /* in serial: the call, and the glFinish after it */
   struct vprof_draw_counters counters;
};

struct vprof_gpu {
   enum vprof_timing timing;
   bool counters;
   bool current;
   struct vprof_stream *out;

   /* The caller says these of each command, before vprof_gpu_begin(). */
   enum vprof_gpu_work work;
   uint64_t target_pixels; /* 0 if an earlier draw has given them */

   struct vprof_pending command; /* being executed */
   bool clears;                  /* that command does */
   struct vprof_pending pass;    /* open if `timed` */
   enum vprof_kind pass_kind;
   unsigned split_entries; /* queued since the pass was first split, or 0 */
   unsigned flushes;       /* of ours, in this submit */
   uint64_t lost;
   uint64_t spent_ns; /* on timestamps, since the recorder last took it */

   struct vprof_pending *queue;
   unsigned capacity, first, count;

   struct vprof_timer timer;
   uint64_t disjoints; /* of vprof_gl's, those that have been dealt with */
   struct vprof_query_pool timestamps;
   struct vprof_counter_pools counter_pools;
};

void vprof_gpu_init(struct vprof_gpu *gpu, enum vprof_timing timing, bool counters,
                    struct vprof_stream *out);
/* Reads what is ready, and counts the rest as unfinished. */
void vprof_gpu_finish(struct vprof_gpu *gpu, bool gl_current);

/* Says whether the GL context is this one's, and if so reads what is ready. */
void vprof_gpu_set_current(struct vprof_gpu *gpu, bool current);

/* Whether every sample up to the position has been given. */
bool vprof_gpu_is_settled(const struct vprof_gpu *gpu, uint64_t position);

/* Around the GL call of a draw, dispatch, clear or blit. The first returns the time that the driver
 * took to see earlier work off.
 */
uint64_t vprof_gpu_begin(struct vprof_gpu *gpu, enum vprof_kind kind, const uint32_t *command);
void vprof_gpu_end(struct vprof_gpu *gpu, uint64_t position, vprof_host_time work_start);

/* Whether a draw now needs neither of those, nor `work`, but only vprof_gpu_drew_on() after it. */
static inline bool
vprof_gpu_draws_on(const struct vprof_gpu *gpu)
{
   return !gpu->counters && (gpu->timing == VPROF_TIMING_OFF ||
                             (gpu->pass.timed && gpu->pass_kind == VPROF_KIND_DRAW));
}

static inline void
vprof_gpu_drew_on(struct vprof_gpu *gpu, uint64_t position)
{
   gpu->pass.position = position;
}

/* Ends a sample but not a render pass, before a transfer. Its time is not the pass's,
 * and it may or may not make the driver run the pass.
 */
void vprof_gpu_split_pass(struct vprof_gpu *gpu);
/* The same where it is needed before a compile; and before a barrier, which may run the draws. */
void vprof_gpu_compile(struct vprof_gpu *gpu);
void vprof_gpu_barrier(struct vprof_gpu *gpu);
void vprof_gpu_end_pass(struct vprof_gpu *gpu);
void vprof_gpu_end_submit(struct vprof_gpu *gpu, uint64_t position);

#endif
