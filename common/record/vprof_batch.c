/* SPDX-License-Identifier: MIT */

#include "vprof_batch.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(struct vprof_chunk) <= VPROF_CHUNK_HEADER_SIZE, "must fit in its header");

static uint8_t *
extend(struct vprof_batch *batch, size_t size)
{
   if (batch->size + size > batch->capacity) {
      size_t capacity = 2 * (batch->size + size);
      uint8_t *bytes =
         capacity <= 2 * VPROF_MAX_BATCH_SIZE ? realloc(batch->bytes, capacity) : NULL;
      if (!bytes) {
         batch->incomplete = true;
         return NULL;
      }
      batch->bytes = bytes;
      batch->capacity = capacity;
   }
   batch->size += size;
   return batch->bytes + batch->size - size;
}

uint8_t *
vprof_batch_add(struct vprof_batch *batch, const struct vprof_chunk *chunk)
{
   uint8_t *header = extend(batch, VPROF_CHUNK_HEADER_SIZE + (size_t)chunk->size);

   if (!header)
      return NULL;
   memcpy(header, chunk, sizeof(*chunk));
   batch->last = (size_t)(header - batch->bytes);
   return header + VPROF_CHUNK_HEADER_SIZE;
}

uint8_t *
vprof_batch_reserve(struct vprof_batch *batch, uint64_t stream, unsigned lane, uint32_t size)
{
   struct vprof_chunk last = {0};

   if (batch->size)
      memcpy(&last, batch->bytes + batch->last, sizeof(last));
   if (last.stream != stream || last.lane != lane || last.flags || last.size >= VPROF_CHUNK_TARGET)
      return vprof_batch_add(
         batch, &(struct vprof_chunk){
                   .stream = stream, .size = size, .unpacked_size = size, .lane = (uint8_t)lane});

   uint8_t *room = extend(batch, size);
   if (room) {
      last.unpacked_size = last.size += size;
      memcpy(batch->bytes + batch->last, &last, sizeof(last));
   }
   return room;
}

void
vprof_batch_end_lane(struct vprof_batch *batch, uint64_t stream, unsigned lane)
{
   vprof_batch_add(batch, &(struct vprof_chunk){
                             .stream = stream, .lane = (uint8_t)lane, .flags = VPROF_CHUNK_LAST});
}

void
vprof_batch_seal(struct vprof_batch *batch)
{
   for (size_t offset = 0; offset < batch->size;) {
      uint8_t *header = batch->bytes + offset;
      struct vprof_chunk chunk;

      memcpy(&chunk, header, sizeof(chunk));
      chunk.checksum = vprof_checksum(header + VPROF_CHUNK_HEADER_SIZE, chunk.size);
      vprof_chunk_encode(&chunk, header);
      offset += VPROF_CHUNK_HEADER_SIZE + chunk.size;
   }
}
