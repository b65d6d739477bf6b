/* SPDX-License-Identifier: MIT */

#include "vprof_pinger.h"

#include "vprof_thread.h"

#define PINGS_IN_BURST 8
/* A burst goes on, within limits, until one is this quick. */
#define GOOD_PING_NS (150 * VPROF_US)
#define MAX_BURST_NS (100 * VPROF_MS)
#define MAX_PINGS    48

#define PING_PERIOD_NS (500 * VPROF_MS)
/* What the host's clock may gain without a pause: this, and a thousandth of the time. */
#define MIN_PAUSE_MS 5

/* Returns the round trip, or 0 if no answer came in time. */
static uint64_t
ping(struct vprof_pinger *pinger, uint64_t timeout_ns)
{
   struct vprof_host_channel *channel = pinger->channel;
   bool answers = vprof_host_channel_answers(channel);

   pinger->last_ping = vprof_guest_now();
   vprof_host_channel_send(channel, VPROF_TAG_PING, false);
   if (!(answers ? vprof_host_channel_await_answer(channel, timeout_ns)
                 : vprof_host_channel_await_idle(channel)))
      return 0;

   uint64_t took_ns = vprof_guest_now().ns - pinger->last_ping.ns;
   pinger->compared = pinger->last_ping;
   pinger->compared_host_ms = vprof_ring_clock(&channel->producer->ring);
   vprof_put_ping(pinger->stream, pinger->last_ping,
                  (struct vprof_ping_record){channel->sent, took_ns});
   return took_ns;
}

void
vprof_pinger_burst(struct vprof_pinger *pinger)
{
   vprof_guest_time start = vprof_guest_now();
   bool good = false;

   for (unsigned i = 1; i <= MAX_PINGS; i++) {
      /* On a busy machine all may be slow, and a loose bound is better than none. */
      uint64_t took_ns = ping(pinger, MAX_BURST_NS);

      if (!took_ns && !vprof_host_channel_await_idle(pinger->channel))
         return;
      good |= took_ns && took_ns <= GOOD_PING_NS;
      if (i >= PINGS_IN_BURST && (good || !vprof_host_channel_answers(pinger->channel) ||
                                  vprof_guest_now().ns - start.ns > MAX_BURST_NS))
         return;
   }
}

/* A paused VM's clock stands still, and the host's runs on. */
static bool
was_paused(struct vprof_pinger *pinger)
{
   uint32_t host_ms = vprof_ring_clock(&pinger->channel->producer->ring);
   int64_t elapsed_ms = (int64_t)((vprof_guest_now().ns - pinger->compared.ns) / VPROF_MS);

   if ((int32_t)(host_ms - pinger->compared_host_ms) <=
       elapsed_ms + elapsed_ms / 1000 + MIN_PAUSE_MS)
      return false;
   pinger->compared = vprof_guest_now();
   pinger->compared_host_ms = host_ms;
   return true;
}

void
vprof_pinger_keep_up(struct vprof_pinger *pinger)
{
   /* A single ping goes unanswered whenever the host is busy, which a new stretch cannot afford. */
   if (was_paused(pinger))
      vprof_pinger_burst(pinger);
   else if (vprof_guest_now().ns - pinger->last_ping.ns >= PING_PERIOD_NS)
      ping(pinger, VPROF_QUICK_ANSWER_NS);
}
