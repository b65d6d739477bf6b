/* SPDX-License-Identifier: MIT */

/* Says why a call waited. */

#ifndef VPROF_STALLS_H
#define VPROF_STALLS_H

#include "model/walk.h"

static inline bool
vprof_is_transfer(enum vprof_cause cause)
{
   return cause == VPROF_CAUSE_UPLOAD || cause == VPROF_CAUSE_READBACK;
}

/* The limit that most of its wait is charged to. A transfer's is its own unless seen not to be. */
static inline enum vprof_limit
vprof_stall_limit(const struct vprof_call *call)
{
   return vprof_wait_limit(
      &(struct vprof_wait_record){call->wait_ns, .cause = call->cause}, &call->during_wait,
      vprof_sees_during_waits(call->context) || vprof_is_transfer(call->cause));
}

static inline bool
vprof_call_stalled(const struct vprof_call *call)
{
   return call->wait_ns && call->wait_ns != VPROF_NONE && call->kind != VPROF_KIND_CONTENTS;
}

/* That limit's word, or NULL. */
static inline const char *
vprof_stall_why(const struct vprof_call *call)
{
   return vprof_limit_word(vprof_stall_limit(call));
}

/* The name by which the user would know the call. */
static inline const char *
vprof_stall_name(const struct vprof_call *call)
{
   return call->gl_name ? call->gl_name : call->function;
}

#endif
