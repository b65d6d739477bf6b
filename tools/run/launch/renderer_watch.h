/* SPDX-License-Identifier: MIT */

/* Finds out which virglrenderer the VMM that the command has started really loads.
 *
 * It may be linked with its own, or have the loader ignore our folder. QEMU
 * loads it late and crosvm in a child, so a thread looks until one shows.
 */

#ifndef VPROF_RENDERER_WATCH_H
#define VPROF_RENDERER_WATCH_H

#include "util/error.h"

struct vprof_renderer_watch {
   GThread *thread;
   int stopping;
   const char *marker;
   void (*found)(char **argv);
   bool found_ours;
   char *other; /* the path of another, or NULL; for the caller to free */
};

/* The marker is as in struct vprof_family. It says what it finds, as soon as it does.
 * `found`, which may be NULL, gets the command line of the process that has ours, on the thread.
 */
void vprof_renderer_watch_start(struct vprof_renderer_watch *watch, const char *marker,
                                void (*found)(char **argv));
void vprof_renderer_watch_stop(struct vprof_renderer_watch *watch);

#endif
