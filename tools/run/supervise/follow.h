/* SPDX-License-Identifier: MIT */

/* Decides how long to wait for what a command has left running.
 *
 * A launcher may exit before its game has even loaded GL, and looks just like
 * a program that has started a daemon. So whatever has Mesa loaded is waited
 * for without limit, and the rest for a while: longer if they seem to be loading.
 */

#ifndef VPROF_FOLLOW_H
#define VPROF_FOLLOW_H

#include "journals.h"
#include "run/system/processes.h"

/* Starts as zeros, but for the first three. */
struct vprof_follower {
   const struct vprof_family *family;
   const struct vprof_journals *journals;
   bool patient; /* with those that have not loaded Mesa */

   bool game_seen;               /* and not just a probe of what GL can do */
   uint64_t since_ns, active_ns; /* when Mesa was last seen; when any sign of life was */
   uint64_t cpu_ticks;

   /* Of the last scan. */
   bool uses_gl;
   struct vprof_process_info awaited; /* zeros if none is left */
};

/* Scans the family, and returns true if there is any to wait for. */
bool vprof_follower_scan(struct vprof_follower *follower);

/* Signals those that have Mesa loaded. */
void vprof_follower_signal(const struct vprof_follower *follower, int number);

#endif
