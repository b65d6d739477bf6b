/* SPDX-License-Identifier: MIT */

/* How much CPU time has gone to whom, so that a slow machine can be told from a slow program. */

#ifndef VPROF_LOAD_H
#define VPROF_LOAD_H

#include <stdint.h>

/* Only differences mean anything. */
struct vprof_load {
   uint64_t wall_ns;
   uint64_t our_cpu_ns; /* the command's, and that of the children that it has reaped */
   uint64_t machine_cpu_ns, steal_ns; /* or VPROF_NONE */
};

struct vprof_load vprof_load_now(void);

#endif
