/* SPDX-License-Identifier: MIT */

/* Keeps each linked program's name, hash and sources for as long as the program lives.
 *
 * GL frees a shader's source once it is detached and deleted, which is usually
 * straight after the link. A capture that begins later would have no way to it.
 */

#ifndef VPROF_SOURCES_H
#define VPROF_SOURCES_H

#include "common/record/vprof_stream.h"
#include "gallium/core/vprof_recording.h"

struct vprof_context;

/* These two may be called from any thread. */
void vprof_sources_list(const void *share_group, struct vprof_stream *stream);
void vprof_sources_store_all(struct vprof_recording *recording, const struct vprof_context *ctx);

/* Around fork(). */
void vprof_sources_lock(void);
void vprof_sources_unlock(void);

#endif
