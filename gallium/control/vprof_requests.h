/* SPDX-License-Identifier: MIT */

/* Carries out a client's commands. These need the process's lock. */

#ifndef VPROF_REQUESTS_H
#define VPROF_REQUESTS_H

#include "common/control/vprof_listener.h"

extern const struct vprof_service vprof_guest_service;

/* In vprof_replies.c. */
void vprof_reply_status(struct vprof_message *reply);
/* Adds the running sums of this context, or with VPROF_NONE of the busiest. */
void vprof_reply_figures(struct vprof_message *reply, uint64_t context);

#endif
