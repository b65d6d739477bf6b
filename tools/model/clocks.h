/* SPDX-License-Identifier: MIT */

/* Aligns a context's two clocks, across any pauses of its VM. */

#ifndef VPROF_CLOCKS_H
#define VPROF_CLOCKS_H

#include "profile.h"

/* Takes the guest's pings, of struct vprof_ping, which it rearranges. */
void vprof_context_align(struct vprof_recorded_context *context, GArray *pings);

#endif
