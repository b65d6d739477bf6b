/* SPDX-License-Identifier: MIT */

#include "vprof_block_queue.h"

#include <stdlib.h>

#include "common/base/vprof_clock.h"

bool
vprof_block_queue_init(struct vprof_block_queue *held)
{
   held->first = held->last = calloc(1, sizeof(*held->first));
   held->bytes = sizeof(*held->first);
   return held->first;
}

static void
free_first(struct vprof_block_queue *held)
{
   struct vprof_block_queue_block *block = held->first;

   held->first = block->next;
   held->bytes -= sizeof(*block) + block->size;
   free(block);
}

void
vprof_block_queue_finish(struct vprof_block_queue *held)
{
   while (held->first)
      free_first(held);
}

struct vprof_block_queue_block *
vprof_block_queue_add(struct vprof_block_queue *held, uint32_t size)
{
   struct vprof_block_queue_block *block = malloc(sizeof(*block) + size);

   if (!block)
      return NULL;
   *block = (struct vprof_block_queue_block){.serial = held->last->serial + 1, .size = size};
   held->last = held->last->next = block;
   held->bytes += sizeof(*block) + size;
   return block;
}

void
vprof_block_queue_release(struct vprof_block_queue *held, struct vprof_cursor *const *cursors,
                          unsigned count)
{
   uint64_t needed = held->last->serial;

   for (unsigned i = 0; i < count; i++)
      needed =
         vprof_min(needed, ((const struct vprof_block_queue_block *)cursors[i]->place)->serial);
   while (held->first->serial < needed)
      free_first(held);
}

static void
leave_block(struct vprof_cursor *cursor)
{
   struct vprof_block_queue_block *block = cursor->place;

   cursor->ended = true;
   while (cursor->ended && block->next) {
      cursor->place = block = block->next;
      cursor->decoder = vprof_decoder_for(block->bytes, block->size);
      cursor->ended = !vprof_decode(&cursor->decoder, &cursor->record);
   }
}

struct vprof_cursor
vprof_block_queue_cursor(const struct vprof_block_queue *held)
{
   return (struct vprof_cursor){.ended = true, .leave_piece = leave_block, .place = held->last};
}

void
vprof_block_queue_wake(struct vprof_cursor *cursor)
{
   if (cursor->ended)
      leave_block(cursor);
}
