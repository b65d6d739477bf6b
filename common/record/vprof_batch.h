/* SPDX-License-Identifier: MIT */

/* Chunks that wait in memory to be written. All zeros is an empty batch. */

#ifndef VPROF_BATCH_H
#define VPROF_BATCH_H

#include "common/format/vprof_container.h"

/* How much may wait for a stuck disk. */
#define VPROF_MAX_BATCH_SIZE ((size_t)128 << 20)

/* Until it is sealed, each chunk has its struct vprof_chunk in the place of its header. */
struct vprof_batch {
   uint8_t *bytes;
   size_t size;
   size_t capacity;
   size_t last;     /* the offset of the last chunk */
   bool incomplete; /* something found no room, so the file must not look whole */
};

/* Each returns room for the caller to fill, or NULL. The first is for a block of
 * records, which may share a chunk. The second is for the payload of this chunk.
 */
uint8_t *vprof_batch_reserve(struct vprof_batch *batch, uint64_t stream, unsigned lane,
                             uint32_t size);
uint8_t *vprof_batch_add(struct vprof_batch *batch, const struct vprof_chunk *chunk);

/* Lane 0 is the file. */
void vprof_batch_end_lane(struct vprof_batch *batch, uint64_t stream, unsigned lane);

/* Turns the bytes into what the file holds. */
void vprof_batch_seal(struct vprof_batch *batch);

#endif
