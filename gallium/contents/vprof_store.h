/* SPDX-License-Identifier: MIT */

/* Puts contents into a capture: an item that says what it is, and its data once for the file.
 *
 * The data is too large for a context's ring, so it goes straight to the writer.
 * If the disk is too far behind it is dropped, and the item says so.
 */

#ifndef VPROF_STORE_H
#define VPROF_STORE_H

#include "common/format/vprof_contents.h"
#include "common/record/vprof_stream.h"
#include "gallium/core/vprof_recording.h"

/* For one thread. Returns NULL if there is no memory. */
struct vprof_store *vprof_store_create(struct vprof_recording *recording, uint64_t stream);
/* Commits first. */
void vprof_store_destroy(struct vprof_store *store);
void vprof_store_commit(struct vprof_store *store);

/* Sets the item's key and size. The data may be NULL, if it could not be read. */
void vprof_store_put(struct vprof_store *store, struct vprof_item_record item, const char *name,
                     const void *data, uint64_t size);

#endif
