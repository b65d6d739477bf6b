/* SPDX-License-Identifier: MIT */

/* Reads what was sent to the host, by opcode and by request. */

#ifndef VPROF_CAPTURE_COMMANDS_H
#define VPROF_CAPTURE_COMMANDS_H

#include "model/walk.h"

/* Takes each record of the lane that is walked. If that is the guest's, `host` follows it. */
void vprof_commands_read(const struct vprof_recorded_context *context,
                         const struct vprof_visitor *visitor, struct vprof_cursor *host,
                         const struct vprof_record *record, uint64_t frame);

#endif
