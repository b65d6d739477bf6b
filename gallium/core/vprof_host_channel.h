/* SPDX-License-Identifier: MIT */

/* A context's link with the host: tags on the way there, the ring on the way back.
 *
 * Over any other driver there is no link. Every position is then 0, and these
 * functions do nothing.
 */

#ifndef VPROF_HOST_CHANNEL_H
#define VPROF_HOST_CHANNEL_H

#include "common/base/vprof_clock.h"
#include "common/format/vprof_records.h"
#include "common/format/vprof_tag.h"

struct vprof_context;

struct vprof_host_channel {
   /* Into the driver's context, so that the hot path needs none of its headers. */
   const unsigned *dwords;
   const unsigned *empty_dwords;
   const uint32_t *queued_dwords;
   uint64_t submit; /* the number of the buffer being filled */

   struct virgl_context *virgl;
   struct vprof_tag tag;
   uint32_t *tag_place; /* in that buffer, or NULL */

   /* While recording. */
   struct virgl_cmd_buf *control;
   struct virgl_hw_res *ring;
   struct vprof_source *source;
   uint32_t control_count;
   vprof_guest_time last_ping;
   vprof_guest_time compared; /* the host's clock was then at most this: */
   uint32_t compared_host_ms;
   uint64_t quickest_submit_ns; /* or 0 */
};

static inline uint64_t
vprof_host_channel_position(const struct vprof_host_channel *link)
{
   return vprof_position(link->submit, *link->dwords == *link->empty_dwords ? 0 : *link->dwords);
}

static inline bool
vprof_host_channel_has_unsent(const struct vprof_host_channel *link)
{
   return *link->dwords != *link->empty_dwords || *link->queued_dwords;
}

void vprof_host_channel_init(struct vprof_context *ctx);
const char *vprof_host_channel_transport(const struct vprof_context *ctx);

/* Asks the host to record, and compares clocks with it. */
void vprof_host_channel_start(struct vprof_context *ctx, enum vprof_level level);
/* Collects the host's last records, waiting a bounded time for them. Nothing may be unsent. */
void vprof_host_channel_stop(struct vprof_context *ctx);
void vprof_host_channel_disown(struct vprof_host_channel *link);
void vprof_host_channel_next_frame(struct vprof_context *ctx);

/* While recording. A stock host does not answer, and so times nothing. */
bool vprof_host_channel_host_answers(const struct vprof_host_channel *link);
enum vprof_timing vprof_host_channel_host_timing(const struct vprof_host_channel *link);
void vprof_host_channel_compare_clocks(struct vprof_context *ctx);

/* How much of a submit that took this long was not the kernel's work. A VMM that is busy stalls
 * the vCPU that kicks it, and to the guest that looks like time on the CPU.
 */
uint64_t vprof_host_channel_stalled_ns(struct vprof_host_channel *link, uint64_t took_ns,
                                       unsigned dwords);

/* Asks the host to apply these stubs to the draws that follow. */
void vprof_host_channel_send_stubs(struct vprof_context *ctx, uint32_t stubs);

/* The host books a transfer that has no tag to the context that it last heard
 * from. Before one, this makes sure that that is this context.
 */
void vprof_host_channel_claim_context(struct vprof_host_channel *link);

/* If the call in progress queued a transfer, returns its size, by which the
 * reader finds it among the host's, and moves the position past the queue.
 */
uint64_t vprof_host_channel_claim_transfer(struct vprof_context *ctx, uint64_t *position);

#endif
