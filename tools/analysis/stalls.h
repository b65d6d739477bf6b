/* SPDX-License-Identifier: MIT */

/* Says why a call waited. */

#ifndef VPROF_STALLS_H
#define VPROF_STALLS_H

#include "model/walk.h"

/* The limit that most of the wait is charged to. */
enum vprof_limit vprof_stall_limit(const struct vprof_recorded_context *context,
                                   enum vprof_cause cause, uint64_t wait_ns,
                                   const struct vprof_overlap *during);

/* The name by which the user would know the call. */
static inline const char *
vprof_stall_name(const struct vprof_call *call)
{
   return call->gl_name ? call->gl_name : call->function;
}

static inline bool
vprof_call_stalled(const struct vprof_call *call)
{
   return call->wait_ns && call->wait_ns != VPROF_NONE && call->kind != VPROF_KIND_CONTENTS;
}

/* Divides by a number of frames or waits, which may be 0. What the host did not say is VPROF_NONE.
 */
struct vprof_between vprof_between_mean(const struct vprof_recorded_context *context,
                                        const struct vprof_between *sum, uint64_t count);

#endif
