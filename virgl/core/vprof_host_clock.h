/* SPDX-License-Identifier: MIT */

#ifndef VPROF_HOST_CLOCK_H
#define VPROF_HOST_CLOCK_H

#include "common/base/vprof_clock.h"

/* The renderer has one thread, and so one clock. */
extern struct vprof_clock vprof_host_clock;

static inline vprof_host_time
vprof_host_now(void)
{
   return (vprof_host_time){vprof_clock_read(&vprof_host_clock)};
}

#endif
