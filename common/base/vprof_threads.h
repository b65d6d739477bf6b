/* SPDX-License-Identifier: MIT */

/* The threads that we start inside someone else's process. */

#ifndef VPROF_THREADS_H
#define VPROF_THREADS_H

#include <pthread.h>
#include <stdbool.h>

/* With every signal blocked the thread runs none of the program's handlers,
 * and a closed pipe or a file size limit is an error instead of a death.
 */
int vprof_thread_start(pthread_t *thread, void *(*function)(void *), void *data);

/* Whether all of the program's own threads have ended, as after pthread_exit() in main(). Ours must
 * then end too, or the process never would. It is false until vprof_threads_watch(), since a VMM's
 * sandbox may forbid looking.
 */
bool vprof_threads_are_orphans(void);
/* To be called again in a forked child. */
void vprof_threads_watch(void);

#endif
