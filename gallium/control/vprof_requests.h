/* SPDX-License-Identifier: MIT */

/* Carries out a client's commands. These need the process's lock. */

#ifndef VPROF_REQUESTS_H
#define VPROF_REQUESTS_H

#include "common/vprof_control.h"
#include "common/vprof_options.h"

/* Starts as zeros. */
struct vprof_peer {
   /* Filled in by the listener. */
   char command[VPROF_CONTROL_HEADER + VPROF_MAX_COMMAND];
   int fds[VPROF_MAX_CONTROL_FDS];
   unsigned fd_count;

   enum {
      VPROF_AWAITS_NOTHING,
      VPROF_AWAITS_FRAME,
      VPROF_AWAITS_FILE,
   } awaited;
   uint32_t generation;
   uint64_t deadline_ns;

   bool watches;
   bool experiments; /* so that is the recording that it stops */
   bool leases;
   bool leases_frame_on;
   enum vprof_frame_on frame_on_before;
};

/* Each returns true if it has made the reply. Otherwise the second is to be tried again soon. */
bool vprof_request_run(struct vprof_peer *peer, struct vprof_message *reply);
bool vprof_request_resume(struct vprof_peer *peer, struct vprof_message *reply);

static inline bool
vprof_peer_is_engaged(const struct vprof_peer *peer)
{
   return peer->watches || peer->leases || peer->awaited != VPROF_AWAITS_NOTHING;
}

/* Undoes what was to last only as long as the connection. */
void vprof_peer_release(struct vprof_peer *peer);
void vprof_peer_close_fds(struct vprof_peer *peer);

/* In vprof_replies.c. */
void vprof_reply_error(struct vprof_message *reply, const char *format, ...)
   __attribute__((format(printf, 2, 3)));
void vprof_reply_status(struct vprof_message *reply);
/* Adds the running sums of this context, or with VPROF_NONE of the busiest. */
void vprof_reply_figures(struct vprof_message *reply, uint64_t context);

#endif
