/* SPDX-License-Identifier: MIT */

/* A recording context's own channel to the host: control tags there, and a ring back.
 *
 * The tags go in buffers of their own, so that the context's numbering and
 * contents stay as they are. Over any driver but virgl it never opens.
 *
 * The host books readbacks and new resources to the context that it last heard from, so a context
 * pings first if another spoke last. Two threads can still race there.
 */

#ifndef VPROF_HOST_CHANNEL_H
#define VPROF_HOST_CHANNEL_H

#include "common/record/vprof_writer.h"
#include "vprof_tagger.h"

/* Until then a wait spins. A slower answer says little about the host's clock. */
#define VPROF_QUICK_ANSWER_NS (300 * VPROF_US)

struct pipe_fence_handle;
struct virgl_winsys;

typedef int vprof_submit_function(struct virgl_winsys *winsys, struct virgl_cmd_buf *buffer,
                                  struct pipe_fence_handle **fence);

struct vprof_host_channel {
   struct vprof_tagger *tagger;
   struct virgl_winsys *winsys;
   vprof_submit_function *submit; /* the winsys's own, which is not recorded */
   uint32_t sent;                 /* the number of the last control tag */
   uint64_t quickest_submit_ns;   /* or 0 */

   /* While it is open. */
   struct virgl_cmd_buf *buffer;
   struct virgl_hw_res *ring;
   struct vprof_producer *producer;
};

/* Gives the host's records to the writer. Returns false, and is closed, if it cannot. */
bool vprof_host_channel_open(struct vprof_host_channel *channel, struct vprof_writer *writer,
                             struct vprof_journal *journal);
void vprof_host_channel_close(struct vprof_host_channel *channel, struct vprof_writer *writer);
/* Closes it, touching nothing: for a forked child. */
void vprof_host_channel_disown(struct vprof_host_channel *channel);

/* With `select`, the host makes this context its current one first. */
void vprof_host_channel_send(struct vprof_host_channel *channel, enum vprof_tag_kind kind,
                             bool select);
/* Each waits a bounded time for the last tag, and returns false if that ran out. The second is
 * much quicker than a fence, which a VMM may look at only every few milliseconds.
 */
bool vprof_host_channel_await_idle(const struct vprof_host_channel *channel);
bool vprof_host_channel_await_answer(const struct vprof_host_channel *channel, uint64_t timeout_ns);

/* A stock host does not answer, and so times nothing. */
bool vprof_host_channel_answers(const struct vprof_host_channel *channel);
/* After a ping: whether the host has passed it by, as against withholding its times. */
bool vprof_host_channel_is_stock(const struct vprof_host_channel *channel);
enum vprof_timing vprof_host_channel_timing(const struct vprof_host_channel *channel);

/* Copies the ring into the journal, since `run` cannot reach it, should the program die. */
void vprof_host_channel_mirror(const struct vprof_host_channel *channel);

/* How much of a submit that took this long was not the kernel's work. A VMM that is busy stalls
 * the vCPU that kicks it, and to the guest that looks like time on the CPU.
 */
uint64_t vprof_host_channel_stalled_ns(struct vprof_host_channel *channel, uint64_t took_ns,
                                       unsigned dwords);

/* The host books a transfer that has no tag to the context that it last heard
 * from. Before one, this makes sure that that is this context.
 */
void vprof_host_channel_claim_context(struct vprof_host_channel *channel);

#endif
