/* SPDX-License-Identifier: MIT */

#include "vprof_host_channel.h"

#include <sched.h>

#include "gallium/drivers/virgl/virgl_screen.h"
#include "util/os_time.h"
#include "virtio-gpu/virgl_protocol.h"

#include "vprof_thread.h"

#define HOST_TIMEOUT_NS (2 * VPROF_S)
#define POLL_SLEEP_US   200
#define BUFFER_DWORDS   64

/* A submit may take this many times as long as the quickest, and as much again for each so many
 * dwords, before it counts as stalled.
 */
#define SUBMIT_SLACK  4
#define SUBMIT_DWORDS 4096
#define MIN_STALL_NS  (100 * VPROF_US)

/* Polls, since the winsys can only wait for ever. */
bool
vprof_host_channel_await_idle(const struct vprof_host_channel *channel)
{
   vprof_guest_time start = vprof_guest_now();

   while (channel->winsys->resource_is_busy(channel->winsys, channel->ring)) {
      uint64_t waited_ns = vprof_guest_now().ns - start.ns;
      if (waited_ns > HOST_TIMEOUT_NS)
         return false;
      if (waited_ns > VPROF_QUICK_ANSWER_NS)
         os_time_sleep(POLL_SLEEP_US);
   }
   return true;
}

bool
vprof_host_channel_await_answer(const struct vprof_host_channel *channel, uint64_t timeout_ns)
{
   vprof_guest_time start = vprof_guest_now();

   while (vprof_ring_acknowledged(&channel->producer->ring) != channel->sent) {
      uint64_t waited_ns = vprof_guest_now().ns - start.ns;
      if (waited_ns > timeout_ns)
         return false;
      if (waited_ns > VPROF_QUICK_ANSWER_NS)
         os_time_sleep(POLL_SLEEP_US);
      else
         sched_yield();
   }
   return true;
}

bool
vprof_host_channel_answers(const struct vprof_host_channel *channel)
{
   return channel->producer && vprof_ring_acknowledged(&channel->producer->ring);
}

bool
vprof_host_channel_is_stock(const struct vprof_host_channel *channel)
{
   return channel->producer && !vprof_host_channel_answers(channel) &&
          vprof_host_channel_await_idle(channel) && !vprof_host_channel_answers(channel) &&
          !vprof_ring_clock(&channel->producer->ring);
}

enum vprof_timing
vprof_host_channel_timing(const struct vprof_host_channel *channel)
{
   uint32_t timing =
      channel->producer ? vprof_ring_timing(&channel->producer->ring) : VPROF_TIMING_OFF;

   return timing <= VPROF_TIMING_SERIAL ? (enum vprof_timing)timing : VPROF_TIMING_OFF;
}

uint64_t
vprof_host_channel_stalled_ns(struct vprof_host_channel *channel, uint64_t took_ns, unsigned dwords)
{
   if (!channel->winsys->get_fd)
      return 0;
   if (!channel->quickest_submit_ns || took_ns < channel->quickest_submit_ns)
      channel->quickest_submit_ns = took_ns;

   uint64_t usual_ns = channel->quickest_submit_ns * SUBMIT_SLACK * (1 + dwords / SUBMIT_DWORDS);
   return took_ns >= usual_ns + MIN_STALL_NS ? took_ns - usual_ns : 0;
}

void
vprof_host_channel_send(struct vprof_host_channel *channel, enum vprof_tag_kind kind, bool select)
{
   struct virgl_cmd_buf *buffer = channel->buffer;

   /* The winsys tells a resource's handle only by writing it into a buffer. */
   channel->winsys->emit_res(channel->winsys, buffer, channel->ring, true);
   channel->tagger->tag.ring = buffer->buf[--buffer->cdw];

   if (select) {
      buffer->buf[buffer->cdw++] = VIRGL_CMD0(VIRGL_CCMD_SET_SUB_CTX, 0, 1);
      buffer->buf[buffer->cdw++] = channel->tagger->tag.sub_context;
   }
   vprof_tagger_end_control(channel->tagger, buffer, kind, ++channel->sent);

   vprof_guest_time start = vprof_guest_now();
   channel->submit(channel->winsys, buffer, NULL);
   vprof_host_channel_stalled_ns(channel, vprof_guest_now().ns - start.ns, 0);
}

void
vprof_host_channel_claim_context(struct vprof_host_channel *channel)
{
   if (channel->producer && !vprof_tagger_sent_last(channel->tagger))
      vprof_host_channel_send(channel, VPROF_TAG_PING, false);
}

void
vprof_host_channel_mirror(const struct vprof_host_channel *channel)
{
   if (channel->producer && channel->producer->copy)
      vprof_ring_mirror(&channel->producer->ring, channel->producer->copy);
}

bool
vprof_host_channel_open(struct vprof_host_channel *channel, struct vprof_writer *writer,
                        struct vprof_journal *journal)
{
   struct virgl_winsys *winsys = channel->winsys;

   channel->buffer = winsys->cmd_buf_create(winsys, BUFFER_DWORDS);
   channel->ring =
      winsys->resource_create(winsys, PIPE_BUFFER, NULL, PIPE_FORMAT_R8_UNORM, VIRGL_BIND_CUSTOM,
                              VPROF_RING_SIZE, 1, 1, 1, 0, 0, 0, VPROF_RING_SIZE);

   /* The host overwrites the pages as it attaches them. */
   void *memory = channel->buffer && channel->ring && vprof_host_channel_await_idle(channel)
                     ? winsys->resource_map(winsys, channel->ring)
                     : NULL;
   channel->producer = memory ? vprof_writer_attach_journal(writer, journal, memory) : NULL;
   if (!channel->producer)
      vprof_host_channel_close(channel, writer);
   return channel->producer;
}

void
vprof_host_channel_close(struct vprof_host_channel *channel, struct vprof_writer *writer)
{
   vprof_host_channel_mirror(channel);
   vprof_writer_detach(writer, channel->producer);
   if (channel->buffer)
      channel->winsys->cmd_buf_destroy(channel->buffer);
   if (channel->ring)
      channel->winsys->resource_reference(channel->winsys, &channel->ring, NULL);
   vprof_host_channel_disown(channel);
}

void
vprof_host_channel_disown(struct vprof_host_channel *channel)
{
   channel->buffer = NULL;
   channel->ring = NULL;
   channel->producer = NULL;
   channel->tagger->tag.level = VPROF_LEVEL_OFF;
   channel->tagger->tag.ring = 0;
}
