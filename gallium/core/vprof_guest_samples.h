/* SPDX-License-Identifier: MIT */

/* Puts the process's CPU samples in the recording that a context has joined last. */

#ifndef VPROF_GUEST_SAMPLES_H
#define VPROF_GUEST_SAMPLES_H

#include "vprof_recording.h"

/* They go under the stream of the first context to join. Returns true if leaving must follow. */
bool vprof_guest_samples_join(struct vprof_recording *recording, uint64_t stream);
void vprof_guest_samples_leave(void);

/* At exit, before the recording is closed. */
void vprof_guest_samples_finish(void);
void vprof_guest_samples_abandon(void);

#endif
