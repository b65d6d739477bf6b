/* SPDX-License-Identifier: MIT */

/* Aligns a context's two clocks, across any pauses of its VM. */

#ifndef VPROF_CLOCKS_H
#define VPROF_CLOCKS_H

#include "model/profile.h"

/* Takes arrays of struct vprof_ping, which it rearranges, and of struct vprof_pong. */
void vprof_context_align(struct vprof_recorded_context *context, GArray *pings,
                         const GArray *pongs);

#endif
