/* SPDX-License-Identifier: MIT */

#include "vprof_block_queue.h"

#include <stdlib.h>

#include "common/base/vprof_clock.h"

bool
vprof_block_queue_init(struct vprof_block_queue *queue)
{
   queue->first = queue->last = calloc(1, sizeof(*queue->first));
   queue->bytes = sizeof(*queue->first);
   return queue->first;
}

static void
free_first(struct vprof_block_queue *queue)
{
   struct vprof_queued_block *block = queue->first;

   queue->first = block->next;
   queue->bytes -= sizeof(*block) + block->size;
   free(block);
}

void
vprof_block_queue_finish(struct vprof_block_queue *queue)
{
   while (queue->first)
      free_first(queue);
}

struct vprof_queued_block *
vprof_block_queue_add(struct vprof_block_queue *queue, uint32_t size)
{
   struct vprof_queued_block *block = malloc(sizeof(*block) + size);

   if (!block)
      return NULL;
   *block = (struct vprof_queued_block){.serial = queue->last->serial + 1, .size = size};
   queue->last = queue->last->next = block;
   queue->bytes += sizeof(*block) + size;
   return block;
}

void
vprof_block_queue_release(struct vprof_block_queue *queue, struct vprof_cursor *const *cursors,
                          unsigned count)
{
   uint64_t needed = queue->last->serial;

   for (unsigned i = 0; i < count; i++)
      needed = vprof_min(needed, ((const struct vprof_queued_block *)cursors[i]->place)->serial);
   while (queue->first->serial < needed)
      free_first(queue);
}

static void
leave_block(struct vprof_cursor *cursor)
{
   struct vprof_queued_block *block = cursor->place;

   cursor->ended = true;
   while (cursor->ended && block->next) {
      cursor->place = block = block->next;
      cursor->decoder = vprof_decoder_for(block->bytes, block->size);
      cursor->ended = !vprof_decode(&cursor->decoder, &cursor->record);
   }
}

struct vprof_cursor
vprof_block_queue_cursor(const struct vprof_block_queue *queue)
{
   return (struct vprof_cursor){.ended = true, .leave_piece = leave_block, .place = queue->last};
}

void
vprof_block_queue_wake(struct vprof_cursor *cursor)
{
   if (cursor->ended)
      leave_block(cursor);
}
