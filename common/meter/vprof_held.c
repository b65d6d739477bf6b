/* SPDX-License-Identifier: MIT */

#include "vprof_held.h"

#include <stdlib.h>

#include "common/vprof_clock.h"

bool
vprof_held_init(struct vprof_held *held)
{
   held->first = held->last = calloc(1, sizeof(*held->first));
   held->bytes = sizeof(*held->first);
   return held->first;
}

static void
free_first(struct vprof_held *held)
{
   struct vprof_held_block *block = held->first;

   held->first = block->next;
   held->bytes -= sizeof(*block) + block->size;
   free(block);
}

void
vprof_held_finish(struct vprof_held *held)
{
   while (held->first)
      free_first(held);
}

struct vprof_held_block *
vprof_held_add(struct vprof_held *held, uint32_t size)
{
   struct vprof_held_block *block = malloc(sizeof(*block) + size);

   if (!block)
      return NULL;
   *block = (struct vprof_held_block){.serial = held->last->serial + 1, .size = size};
   held->last = held->last->next = block;
   held->bytes += sizeof(*block) + size;
   return block;
}

void
vprof_held_release(struct vprof_held *held, struct vprof_cursor *const *cursors, unsigned count)
{
   uint64_t needed = held->last->serial;

   for (unsigned i = 0; i < count; i++)
      needed = vprof_min(needed, ((const struct vprof_held_block *)cursors[i]->place)->serial);
   while (held->first->serial < needed)
      free_first(held);
}

static void
leave_block(struct vprof_cursor *cursor)
{
   struct vprof_held_block *block = cursor->place;

   cursor->ended = true;
   while (cursor->ended && block->next) {
      cursor->place = block = block->next;
      cursor->decoder = vprof_decoder_for(block->bytes, block->size);
      cursor->ended = !vprof_decode(&cursor->decoder, &cursor->record);
   }
}

struct vprof_cursor
vprof_held_cursor(const struct vprof_held *held)
{
   return (struct vprof_cursor){.ended = true, .leave_piece = leave_block, .place = held->last};
}

void
vprof_held_wake(struct vprof_cursor *cursor)
{
   if (cursor->ended)
      leave_block(cursor);
}
