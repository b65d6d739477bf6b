/* SPDX-License-Identifier: MIT */

/* The control socket, and the thread that serves it.
 *
 * The thread never blocks on a client: one that sends too much, too little or
 * does not read is told so, and hung up on. An abstract socket has no file
 * permissions, so each peer's user is checked. These need the service's lock.
 */

#ifndef VPROF_LISTENER_H
#define VPROF_LISTENER_H

#include "common/base/vprof_options.h"
#include "vprof_control.h"

/* One client. It starts as zeros. */
struct vprof_peer {
   /* Filled in by the listener. */
   char command[VPROF_CONTROL_HEADER + VPROF_MAX_COMMAND];
   int fds[VPROF_MAX_CONTROL_FDS];
   unsigned fd_count;

   /* Kept by the service. */
   enum {
      VPROF_AWAITS_NOTHING,
      VPROF_AWAITS_FRAME,
      VPROF_AWAITS_FILE,
   } awaited;
   uint32_t generation;
   uint64_t deadline_ns;
   uint64_t context; /* that its last command named, or VPROF_NONE */

   bool watches;
   bool experiments; /* so that is the capture that it stops */
   bool leases;
   bool leases_frame_on;
   enum vprof_frame_on frame_on_before;
};

/* What answers the commands. The thread holds its lock except while it sleeps. */
struct vprof_service {
   void (*lock)(void);
   void (*unlock)(void);

   /* Each returns true if it has made the reply. Otherwise the second is tried again soon. */
   bool (*run)(struct vprof_peer *peer, struct vprof_message *reply);
   bool (*resume)(struct vprof_peer *peer, struct vprof_message *reply);
   /* Undoes what was to last only as long as the connection. */
   void (*release)(struct vprof_peer *peer);

   void (*set_watched)(bool watched);
   /* Called at least once a second, and again soon if it returns true. */
   bool (*tick)(void);
};

/* Warns on failure. */
void vprof_listener_start(const struct vprof_service *service);
/* Lets go of the lock while it waits for the thread. */
void vprof_listener_stop(void);
/* For a forked child, which has the descriptors but not the thread. */
void vprof_listener_abandon(void);

#endif
