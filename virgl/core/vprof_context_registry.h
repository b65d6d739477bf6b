/* SPDX-License-Identifier: MIT */

/* The guest contexts that a VMM's control socket can address: its backend for common/control.
 *
 * The control thread never touches a recorder. Each context has an entry here, and follows the
 * control state on the renderer's thread, at its next frame. These functions are for that thread,
 * and take the lock, which neither holds across anything slow.
 *
 * A `start` for every context counts frames by the first to get there.
 */

#ifndef VPROF_CONTEXT_REGISTRY_H
#define VPROF_CONTEXT_REGISTRY_H

#include "common/record/vprof_stream.h"

struct vprof_recorder;
struct vprof_registry_entry;

/* Opens the control socket, once. Warns on failure. */
void vprof_registry_listen(void);

/* A context keeps its entry from one recorder to the next. NULL if there is no room. During an
 * experiment this chooses how the GPU is timed.
 */
struct vprof_registry_entry *vprof_registry_join(struct vprof_recorder *recorder);
/* Called at each submit. */
void vprof_registry_follow(struct vprof_recorder *recorder, bool new_frame);
/* Adds a block to the running sums, if a client watches them. */
void vprof_registry_meter(struct vprof_registry_entry *entry, const uint8_t *block, uint32_t size);
/* Returns false if the block was due in the capture, and did not fit. */
bool vprof_registry_deliver(struct vprof_registry_entry *entry, enum vprof_lane lane,
                            const uint8_t *block, uint32_t size);
/* Its recorder has ended. */
void vprof_registry_rest(struct vprof_registry_entry *entry);
/* Removes one sub-context, or with NULL all of the context's. */
void vprof_registry_leave(const void *context, const uint32_t *sub_context);

#endif
