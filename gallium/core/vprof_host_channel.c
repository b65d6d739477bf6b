/* SPDX-License-Identifier: MIT */

#include "vprof_host_channel.h"

#include <sched.h>

#include "gallium/drivers/virgl/virgl_context.h"
#include "gallium/drivers/virgl/virgl_resource.h"
#include "gallium/drivers/virgl/virgl_screen.h"
#include "util/os_time.h"
#include "virtio-gpu/virgl_protocol.h"

#include "common/base/vprof_log.h"
#include "common/record/vprof_writer.h"
#include "gallium/driver/vprof_screen.h"
#include "gallium/vprof_hooks.h"
#include "vprof_box.h"
#include "vprof_context.h"
#include "vprof_frame.h"

#define PINGS_IN_BURST 8
/* A burst goes on, within limits, until one is this quick. */
#define GOOD_PING_NS (150 * VPROF_US)
#define MAX_BURST_NS (100 * VPROF_MS)
#define MAX_PINGS    48

#define PING_PERIOD_NS  (500 * VPROF_MS)
#define PING_TIMEOUT_NS (300 * VPROF_US) /* a slower answer says little about the clock */
#define HOST_TIMEOUT_NS (2 * VPROF_S)
/* What the host's clock may gain without a pause: this, and a thousandth of the time. */
#define MIN_PAUSE_MS   5
#define POLL_SLEEP_US  200
#define CONTROL_DWORDS 64

/* A submit may take this many times as long as the quickest, and as much again for each so many
 * dwords, before it counts as stalled.
 */
#define SUBMIT_SLACK  4
#define SUBMIT_DWORDS 4096
#define MIN_STALL_NS  (100 * VPROF_US)

/* Of the last buffer sent. Only ever compared. */
static _Atomic(const struct vprof_host_channel *) last_sender;

static struct virgl_winsys *
winsys_of(const struct vprof_host_channel *link)
{
   return virgl_screen(link->virgl->base.screen)->vws;
}

static vprof_guest_time
now(void)
{
   return vprof_thread_now(&vprof_thread);
}

static uint32_t *
append_tag(struct virgl_cmd_buf *buffer, const struct vprof_tag *tag)
{
   uint32_t *place = &buffer->buf[buffer->cdw + 1];

   buffer->buf[buffer->cdw] = VIRGL_CMD0(VIRGL_CCMD_NOP, 0, VPROF_TAG_DWORDS);
   buffer->cdw += 1 + VPROF_TAG_DWORDS;
   vprof_tag_encode(tag, place);
   return place;
}

void
vprof_hook_buffer_begin(struct vprof_context *ctx)
{
   struct vprof_host_channel *link = &ctx->link;

   atomic_store_explicit(&last_sender, link, memory_order_relaxed);
   link->tag.number = (uint32_t)++link->submit;
   link->tag_place = append_tag(link->virgl->cbuf, &link->tag);
}

static void
rewrite_tag(struct vprof_context *ctx)
{
   /* A host that records for itself could not take a guess back. */
   ctx->link.tag.frame = vprof_frame_is_guessed(ctx) ? 0 : (uint32_t)ctx->frame.record.number;
   vprof_tag_encode(&ctx->link.tag, ctx->link.tag_place);
}

void
vprof_host_channel_init(struct vprof_context *ctx)
{
   static const unsigned zero = 0;
   struct vprof_host_channel *link = &ctx->link;

   link->dwords = link->empty_dwords = link->queued_dwords = &zero;
   if (!ctx->pipe->screen->vprof->winsys.submit_cmd)
      return;

   link->virgl = virgl_context(ctx->pipe);
   link->dwords = &link->virgl->cbuf->cdw;
   link->empty_dwords = &link->virgl->cbuf_initial_cdw;
   link->queued_dwords = &link->virgl->queue.num_dwords;
   link->tag = (struct vprof_tag){.stream = ctx->id, .sub_context = link->virgl->hw_sub_ctx_id};
   vprof_hook_buffer_begin(ctx);
}

const char *
vprof_host_channel_transport(const struct vprof_context *ctx)
{
   if (!ctx->link.virgl)
      return "none";
   return winsys_of(&ctx->link)->get_fd ? "device" : "vtest";
}

/* Polls, since the winsys can only wait for ever. */
static bool
await_idle(struct vprof_host_channel *link)
{
   struct virgl_winsys *winsys = winsys_of(link);
   vprof_guest_time start = now();

   while (winsys->resource_is_busy(winsys, link->ring)) {
      uint64_t waited_ns = now().ns - start.ns;
      if (waited_ns > HOST_TIMEOUT_NS)
         return false;
      if (waited_ns > PING_TIMEOUT_NS)
         os_time_sleep(POLL_SLEEP_US);
   }
   return true;
}

/* Much quicker than a fence, which a VMM may look at only every few milliseconds. */
static bool
await_acknowledgement(const struct vprof_host_channel *link, uint64_t timeout_ns)
{
   vprof_guest_time start = now();

   while (vprof_ring_acknowledged(&link->source->ring) != link->control_count) {
      uint64_t waited_ns = now().ns - start.ns;
      if (waited_ns > timeout_ns)
         return false;
      if (waited_ns > PING_TIMEOUT_NS)
         os_time_sleep(POLL_SLEEP_US);
      else
         sched_yield();
   }
   return true;
}

bool
vprof_host_channel_host_answers(const struct vprof_host_channel *link)
{
   return link->source && vprof_ring_acknowledged(&link->source->ring);
}

enum vprof_timing
vprof_host_channel_host_timing(const struct vprof_host_channel *link)
{
   uint32_t timing = link->source ? vprof_ring_timing(&link->source->ring) : VPROF_TIMING_OFF;

   return timing <= VPROF_TIMING_SERIAL ? (enum vprof_timing)timing : VPROF_TIMING_OFF;
}

uint64_t
vprof_host_channel_stalled_ns(struct vprof_host_channel *link, uint64_t took_ns, unsigned dwords)
{
   if (!winsys_of(link)->get_fd)
      return 0;
   if (!link->quickest_submit_ns || took_ns < link->quickest_submit_ns)
      link->quickest_submit_ns = took_ns;

   uint64_t usual_ns = link->quickest_submit_ns * SUBMIT_SLACK * (1 + dwords / SUBMIT_DWORDS);
   return took_ns >= usual_ns + MIN_STALL_NS ? took_ns - usual_ns : 0;
}

/* In a buffer of its own, so that the context's numbering and contents stay as they are. */
static void
send_control(struct vprof_host_channel *link, enum vprof_tag_kind kind, bool select_context)
{
   struct virgl_winsys *winsys = winsys_of(link);
   struct virgl_cmd_buf *buffer = link->control;

   /* The winsys tells a resource's handle only by writing it into a buffer. */
   winsys->emit_res(winsys, buffer, link->ring, true);
   link->tag.ring = buffer->buf[--buffer->cdw];

   if (select_context) {
      buffer->buf[buffer->cdw++] = VIRGL_CMD0(VIRGL_CCMD_SET_SUB_CTX, 0, 1);
      buffer->buf[buffer->cdw++] = link->tag.sub_context;
   }

   struct vprof_tag tag = link->tag;
   tag.kind = kind;
   tag.number = ++link->control_count;
   append_tag(buffer, &tag);

   vprof_guest_time start = now();
   winsys->vprof->winsys.submit_cmd(winsys, buffer, NULL);
   vprof_host_channel_stalled_ns(link, now().ns - start.ns, 0);
   atomic_store_explicit(&last_sender, link, memory_order_relaxed);
}

void
vprof_host_channel_claim_context(struct vprof_host_channel *link)
{
   if (link->source && atomic_load_explicit(&last_sender, memory_order_relaxed) != link)
      send_control(link, VPROF_TAG_PING, false);
}

/* Returns the round trip, or 0 if no answer came in time. */
static uint64_t
ping(struct vprof_context *ctx, uint64_t timeout_ns)
{
   struct vprof_host_channel *link = &ctx->link;
   bool quick = vprof_host_channel_host_answers(link);

   link->last_ping = now();
   send_control(link, VPROF_TAG_PING, false);
   if (!(quick ? await_acknowledgement(link, timeout_ns) : await_idle(link)))
      return 0;

   uint64_t took_ns = now().ns - link->last_ping.ns;
   link->compared = link->last_ping;
   link->compared_host_ms = vprof_ring_clock(&link->source->ring);
   vprof_put_ping(ctx->stream, link->last_ping,
                  (struct vprof_ping_record){link->control_count, took_ns});
   return took_ns;
}

void
vprof_host_channel_compare_clocks(struct vprof_context *ctx)
{
   vprof_guest_time start = now();
   bool good = false;

   for (unsigned i = 1; i <= MAX_PINGS; i++) {
      /* On a busy machine all may be slow, and a loose bound is better than none. */
      uint64_t took_ns = ping(ctx, MAX_BURST_NS);

      if (!took_ns && !await_idle(&ctx->link))
         return;
      good |= took_ns && took_ns <= GOOD_PING_NS;
      if (i >= PINGS_IN_BURST && (good || !vprof_host_channel_host_answers(&ctx->link) ||
                                  now().ns - start.ns > MAX_BURST_NS))
         return;
   }
}

/* `run` cannot reach the host's ring, should the program die. */
static void
mirror_ring(const struct vprof_host_channel *link)
{
   if (link->source && link->source->copy)
      vprof_ring_mirror(&link->source->ring, link->source->copy);
}

static void
release(struct vprof_context *ctx)
{
   struct vprof_host_channel *link = &ctx->link;
   struct virgl_winsys *winsys = winsys_of(link);

   mirror_ring(link);
   vprof_writer_detach(ctx->session.recording->writer, link->source);
   if (link->control)
      winsys->cmd_buf_destroy(link->control);
   if (link->ring)
      winsys->resource_reference(winsys, &link->ring, NULL);
   vprof_host_channel_disown(link);
}

void
vprof_host_channel_disown(struct vprof_host_channel *link)
{
   link->control = NULL;
   link->ring = NULL;
   link->source = NULL;
   link->tag.level = VPROF_LEVEL_OFF;
   link->tag.ring = 0;
}

static bool
create_ring(struct vprof_context *ctx)
{
   struct vprof_host_channel *link = &ctx->link;
   struct virgl_winsys *winsys = winsys_of(link);

   link->control = winsys->cmd_buf_create(winsys, CONTROL_DWORDS);
   link->ring =
      winsys->resource_create(winsys, PIPE_BUFFER, NULL, PIPE_FORMAT_R8_UNORM, VIRGL_BIND_CUSTOM,
                              VPROF_RING_SIZE, 1, 1, 1, 0, 0, 0, VPROF_RING_SIZE);

   /* The host overwrites the pages as it attaches them. */
   void *memory = link->control && link->ring && await_idle(link)
                     ? winsys->resource_map(winsys, link->ring)
                     : NULL;
   link->source = memory ? vprof_writer_attach_journal(ctx->session.recording->writer,
                                                       ctx->session.journal, memory)
                         : NULL;
   return link->source;
}

void
vprof_host_channel_start(struct vprof_context *ctx, enum vprof_level level)
{
   struct vprof_host_channel *link = &ctx->link;

   if (!link->virgl)
      return;

   /* A tag speaks for its whole buffer, which must hold nothing from before. */
   if (ctx->obeys)
      ctx->real.flush(ctx->pipe, NULL, 0);

   link->tag.stream = ctx->session.id;
   link->tag.level = level;
   link->tag.timing = ctx->session.timing;
   link->tag.counters = ctx->session.recording->terms.counters;
   if (create_ring(ctx)) {
      vprof_host_channel_compare_clocks(ctx);
   } else {
      VPROF_WARN_ONCE("could not share memory with the host; only the guest is recorded");
      release(ctx);
   }
   rewrite_tag(ctx);
}

void
vprof_host_channel_stop(struct vprof_context *ctx)
{
   struct vprof_host_channel *link = &ctx->link;

   if (!link->source)
      return;

   /* The host will not wait for the GPU, so that is done here first. */
   send_control(link, VPROF_TAG_PING, true);
   if (await_idle(link)) {
      vprof_host_channel_compare_clocks(ctx);
      send_control(link, VPROF_TAG_DRAIN, true);
      await_idle(link);
   }
   release(ctx);
   rewrite_tag(ctx);
}

/* A paused VM's clock stands still, and the host's runs on. */
static bool
was_paused(struct vprof_host_channel *link)
{
   uint32_t host_ms = vprof_ring_clock(&link->source->ring);
   int64_t elapsed_ms = (int64_t)((now().ns - link->compared.ns) / VPROF_MS);

   if ((int32_t)(host_ms - link->compared_host_ms) <= elapsed_ms + elapsed_ms / 1000 + MIN_PAUSE_MS)
      return false;
   link->compared = now();
   link->compared_host_ms = host_ms;
   return true;
}

void
vprof_host_channel_next_frame(struct vprof_context *ctx)
{
   struct vprof_host_channel *link = &ctx->link;

   if (!link->virgl)
      return;
   rewrite_tag(ctx);
   mirror_ring(link);
   if (!vprof_host_channel_host_answers(link))
      return;

   /* A single ping goes unanswered whenever the host is busy, which a new stretch cannot afford. */
   if (was_paused(link)) {
      vprof_host_channel_compare_clocks(ctx);
   } else if (now().ns - link->last_ping.ns >= PING_PERIOD_NS) {
      ping(ctx, PING_TIMEOUT_NS);
      ctx->session.overhead.total_ns += now().ns - link->last_ping.ns;
   }
}

void
vprof_host_channel_send_stubs(struct vprof_context *ctx, uint32_t stubs)
{
   struct vprof_host_channel *link = &ctx->link;

   if (!link->virgl)
      return;
   if (*link->dwords + 1 + VPROF_TAG_DWORDS > VIRGL_MAX_CMDBUF_DWORDS) {
      VPROF_SCOPE(ctx->pipe, FULL_BUFFER, NULL);
      ctx->pipe->flush(ctx->pipe, NULL, 0);
   }

   struct vprof_tag tag = link->tag;
   tag.kind = VPROF_TAG_STUBS;
   tag.stubs = stubs;
   append_tag(link->virgl->cbuf, &tag);
}

uint64_t
vprof_host_channel_claim_transfer(struct vprof_context *ctx, uint64_t *position)
{
   const struct list_head *queue = &ctx->link.virgl->queue.transfer_list;

   if (list_is_empty(queue))
      return 0;

   const struct virgl_transfer *last = list_last_entry(queue, struct virgl_transfer, queue_link);
   *position = MAX2(*position, vprof_position(ctx->link.submit, VPROF_OFFSET_HEAD));
   return vprof_box_bytes(last->base.resource, &last->base.box);
}
