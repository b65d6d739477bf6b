/* SPDX-License-Identifier: MIT */

/* The control socket, and the thread that serves it.
 *
 * The thread never blocks on a client: one that sends too much, too little or
 * does not read is told so, and hung up on. An abstract socket has no file
 * permissions, so each peer's user is checked. These need the process's lock.
 */

#ifndef VPROF_LISTENER_H
#define VPROF_LISTENER_H

/* Warns on failure. */
void vprof_listener_start(void);
/* Lets go of the lock while it waits for the thread. */
void vprof_listener_stop(void);
/* For a forked child, which has the descriptors but not the thread. */
void vprof_listener_abandon(void);

#endif
