/* SPDX-License-Identifier: MIT */

/* Times one call into the driver, and records it. */

#ifndef VPROF_CALL_H
#define VPROF_CALL_H

#include "vprof_context.h"

/* The thread is the caller's own, which in a shared library takes a call to find. */
void vprof_call_start(struct vprof_context *ctx, struct vprof_thread *thread,
                      enum vprof_function function);

/* Returns true if the call is being timed, and then vprof_call_end() must follow. */
static inline bool
vprof_call_begin(struct vprof_context *ctx, enum vprof_function function)
{
   if (!ctx->armed)
      return false;
   vprof_call_start(ctx, &vprof_thread, function);
   return true;
}

void vprof_call_end(struct vprof_context *ctx);

/* Says what the call in progress is for, unless the GL call around it already has. */
static inline void
vprof_call_suggest_cause(struct vprof_context *ctx, enum vprof_cause cause)
{
   if (ctx->call.cause == VPROF_CAUSE_NONE)
      ctx->call.cause = cause;
}

/* The call in progress spent this stretch waiting for the host or the GPU. */
void vprof_call_waited(struct vprof_context *ctx, vprof_guest_time from, vprof_guest_time to,
                       bool round_trip);

/* Ends a call that exists only to wait. A driver other than virgl does not say
 * which part of it was the wait, so there all of it counts.
 */
void vprof_call_end_waiting(struct vprof_context *ctx);

enum vprof_kind vprof_call_kind(uint64_t function);
void vprof_call_name_functions(struct vprof_stream *stream);

#endif
