/* SPDX-License-Identifier: MIT */

/* Keeps each linked program's name, hash and sources for as long as the program lives.
 *
 * GL frees a shader's source once it is detached and deleted, which is usually
 * straight after the link. A capture that begins later would have no way to it.
 */

#ifndef VPROF_SOURCES_H
#define VPROF_SOURCES_H

#include "gallium/core/vprof_context_info.h"
#include "gallium/core/vprof_recording.h"

struct gl_context;
struct gl_shader_program;

/* Given the context's info, it also stores them in a capture that wants them. */
void vprof_sources_keep(const struct gl_context *gl, const struct gl_shader_program *linked,
                        const struct vprof_context_info *info, uint64_t frame);

/* For a capture that begins late: the programs of the context's share group. From any thread. */
void vprof_sources_list(struct vprof_recording *recording, const struct vprof_context_info *info);
void vprof_sources_store_all(struct vprof_recording *recording,
                             const struct vprof_context_info *info);

/* Around fork(). */
void vprof_sources_lock(void);
void vprof_sources_unlock(void);

#endif
