/* SPDX-License-Identifier: MIT */

/* Says what the process is doing. These need the backend's lock. */

#ifndef VPROF_REPLY_H
#define VPROF_REPLY_H

#include "vprof_control.h"
#include "vprof_control_state.h"

/* Finds this context, or with VPROF_NONE the busiest. Returns false if there is none. */
bool vprof_reply_find_context(struct vprof_context_status *found, uint64_t number);

/* Each is about the context that the function above finds. */
void vprof_reply_status(struct vprof_message *reply, uint64_t context);
void vprof_reply_add_sums(struct vprof_message *reply, uint64_t context);

#endif
