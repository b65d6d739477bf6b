/* SPDX-License-Identifier: MIT */

/* Compares clocks with the host: the round trip of a ping bounds the host's time.
 *
 * A ping is a buffer with only a tag. There is a burst at the start and at the end, and a routine
 * one in between if the host answers through the ring. That one is given up when the host is busy,
 * so the host also leaves its clock in the ring, and a guest that sees it jump sends another burst.
 */

#ifndef VPROF_PINGER_H
#define VPROF_PINGER_H

#include "common/record/vprof_stream.h"
#include "vprof_host_channel.h"

struct vprof_pinger {
   struct vprof_host_channel *channel; /* which is open */
   struct vprof_stream *stream;
   vprof_guest_time last_ping;
   vprof_guest_time compared; /* the host's clock was then at most this: */
   uint32_t compared_host_ms;
};

void vprof_pinger_burst(struct vprof_pinger *pinger);
/* Between frames, with a host that answers. */
void vprof_pinger_keep_up(struct vprof_pinger *pinger);

#endif
