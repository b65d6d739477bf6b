/* SPDX-License-Identifier: MIT */

/* The outermost call into the driver. What the driver calls from inside is part of it. */

#ifndef VPROF_CALL_H
#define VPROF_CALL_H

#include "common/base/vprof_clock.h"
#include "common/format/vprof_records.h"
#include "vprof_functions.h"
#include "vprof_hooks.h"

struct vprof_current_call {
   enum vprof_function_id function;
   enum vprof_cause cause;
   enum vprof_reason reason; /* if it is a flush */
   uint32_t flags;
   uint32_t extra_draws;
   uint32_t queued_dwords; /* at its start */
   bool submitted;
   uint8_t slow_path;
   uint8_t requests; /* a bit for each enum vprof_request that it made */
   vprof_guest_time start;
   uint64_t wait_ns;
   uint64_t blocked_ns;
   uint64_t bytes;
   const struct vprof_scope *scope; /* the outermost that has a GL name */
   const struct pipe_resource *resource;
};

static inline enum vprof_activity
vprof_call_activity(const struct vprof_current_call *call)
{
   return call->scope ? call->scope->activity : VPROF_ACTIVITY_NONE;
}

/* Says what it is for, unless the GL call around it already has. */
static inline void
vprof_call_suggest_cause(struct vprof_current_call *call, enum vprof_cause cause)
{
   if (call->cause == VPROF_CAUSE_NONE)
      call->cause = cause;
}

struct vprof_stream;

/* For any number, since it also serves what is read back from records. */
enum vprof_kind vprof_function_kind(uint64_t function);
void vprof_function_record_names(struct vprof_stream *stream);

#endif
