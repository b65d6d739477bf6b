/* SPDX-License-Identifier: MIT */

/* Follows every listening program, or all of one VMM's guests, to see who uses the host. */

#ifndef VPROF_DESKTOP_H
#define VPROF_DESKTOP_H

#include "model/processes.h"
#include "watch.h"

/* Starts as zeros, but for the first. */
struct vprof_desktop {
   uint64_t only_pid; /* or 0 */
   GArray *uses; /* of struct vprof_process_use, between the last two readings; busiest first */

   GPtrArray *clients;
   GHashTable *sums; /* at the last reading, by selector */
   uint64_t read_ns;
};
typedef struct vprof_desktop vprof_desktop;

/* Programs may come and go, so this cannot fail. */
void vprof_desktop_read(struct vprof_desktop *desktop);
void vprof_desktop_finish(struct vprof_desktop *desktop);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vprof_desktop, vprof_desktop_finish)

#endif
