/* SPDX-License-Identifier: MIT */

/* A program's side of common/control: it makes the recordings, and publishes the desired state.
 *
 * The environment's wishes come through here as well as the control socket's.
 * Every function needs the process's lock.
 */

#ifndef VPROF_GUEST_CONTROL_H
#define VPROF_GUEST_CONTROL_H

#include "gallium/core/vprof_context_info.h"
#include "gallium/core/vprof_recording.h"

/* What a capture that begins late is given of a share group's programs. */
struct vprof_program_catalog {
   void (*list)(struct vprof_recording *recording, const struct vprof_context_info *info);
   void (*store_sources)(struct vprof_recording *recording, const struct vprof_context_info *info);
};

void vprof_guest_control_init(bool forked, struct vprof_program_catalog catalog);
/* Tells the open captures of a new context. */
void vprof_guest_control_introduce(const struct vprof_context_info *info);
/* Ends every file, waiting a bounded time for the disk. */
void vprof_guest_control_finish(void);
/* For a forked child, which has the descriptors but none of the threads. */
void vprof_guest_control_abandon(void);

#endif
