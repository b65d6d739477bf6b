/* SPDX-License-Identifier: MIT */

/* Starts the sampler from inside a program, which gets no child and no SIGCHLD from it. */

#ifndef VPROF_SPAWN_H
#define VPROF_SPAWN_H

/* Why it cannot be started safely from the calling thread, or NULL. It asks nothing of the kernel
 * that a sandbox might kill for.
 */
const char *vprof_spawn_refusal(void);

/* It is found beside the folder of this library, and is given the descriptor. Returns why it did
 * not start, or NULL.
 */
const char *vprof_spawn_sampler(int fd);

#endif
