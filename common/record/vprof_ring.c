/* SPDX-License-Identifier: MIT */

#include "vprof_ring.h"

#include <endian.h>
#include <stdatomic.h>
#include <string.h>

#include "common/base/vprof_clock.h"

/* Dword indices in the header; each end writes its own cache line. */
enum word {
   WORD_HEAD = 0,
   WORD_ACKNOWLEDGED = 1,
   WORD_TIMING = 2,
   WORD_CLOCK = 3,
   WORD_TAIL = 16,
   WORD_COUNT = 32,
};

#define MIN_CAPACITY (UINT32_C(1) << 16)
#define MAX_CAPACITY (UINT32_C(1) << 28)
#define PREFIX_SIZE  4
#define LANE_SHIFT   24

static uint32_t
load(const struct vprof_ring *ring, enum word word)
{
   _Atomic uint32_t *words = ring->pieces[0].iov_base;

   return le32toh(atomic_load_explicit(&words[word], memory_order_acquire));
}

static void
store(const struct vprof_ring *ring, enum word word, uint32_t value)
{
   _Atomic uint32_t *words = ring->pieces[0].iov_base;

   atomic_store_explicit(&words[word], htole32(value), memory_order_release);
}

/* Copies into the ring from `in`, or else out of it to `out`. */
static void
transfer(const struct vprof_ring *ring, uint32_t index, const uint8_t *in, uint8_t *out,
         uint32_t size)
{
   for (uint32_t done = 0; done < size;) {
      uint32_t wrapped = (index + done) & (ring->capacity - 1);
      size_t offset = VPROF_RING_HEADER_SIZE + (size_t)wrapped;
      const struct iovec *piece = ring->pieces;

      for (; offset >= piece->iov_len; piece++)
         offset -= piece->iov_len;

      uint8_t *memory = (uint8_t *)piece->iov_base + offset;
      uint32_t run = (uint32_t)vprof_min(vprof_min(size - done, ring->capacity - wrapped),
                                         piece->iov_len - offset);
      if (in)
         memcpy(memory, in + done, run);
      else if (out)
         memcpy(out + done, memory, run);
      done += run;
   }
}

bool
vprof_ring_init(struct vprof_ring *ring, const struct iovec *pieces, unsigned piece_count)
{
   if (!pieces || !piece_count || pieces[0].iov_len < WORD_COUNT * sizeof(uint32_t) ||
       (uintptr_t)pieces[0].iov_base % sizeof(uint32_t))
      return false;

   uint64_t size = 0;
   for (unsigned i = 0; i < piece_count; i++)
      size += pieces[i].iov_len;

   uint32_t capacity = MAX_CAPACITY;
   while (capacity >= MIN_CAPACITY && VPROF_RING_HEADER_SIZE + capacity > size)
      capacity /= 2;

   *ring = (struct vprof_ring){pieces, piece_count, capacity};
   return capacity >= MIN_CAPACITY;
}

void
vprof_ring_reset(const struct vprof_ring *ring)
{
   store(ring, WORD_HEAD, 0);
   store(ring, WORD_ACKNOWLEDGED, 0);
   store(ring, WORD_TIMING, 0);
   store(ring, WORD_CLOCK, 0);
   store(ring, WORD_TAIL, 0);
}

bool
vprof_ring_push(const struct vprof_ring *ring, uint32_t *head, enum vprof_lane lane,
                const uint8_t *block, uint32_t size)
{
   uint32_t used = *head - load(ring, WORD_TAIL);

   if ((uint64_t)used + PREFIX_SIZE + size > ring->capacity)
      return false;

   uint32_t prefix = htole32((uint32_t)lane << LANE_SHIFT | size);
   transfer(ring, *head, (const uint8_t *)&prefix, NULL, PREFIX_SIZE);
   transfer(ring, *head + PREFIX_SIZE, block, NULL, size);
   *head += PREFIX_SIZE + size;
   store(ring, WORD_HEAD, *head);
   return true;
}

uint32_t
vprof_ring_head(const struct vprof_ring *ring, uint32_t tail)
{
   uint32_t head = load(ring, WORD_HEAD);

   return head - tail <= ring->capacity ? head : tail;
}

bool
vprof_ring_next(const struct vprof_ring *ring, uint32_t *index, uint32_t head,
                struct vprof_ring_block *block)
{
   uint32_t prefix = 0;

   if (head - *index < PREFIX_SIZE)
      return false;
   transfer(ring, *index, NULL, (uint8_t *)&prefix, PREFIX_SIZE);
   prefix = le32toh(prefix);

   block->lane = (enum vprof_lane)(prefix >> LANE_SHIFT);
   block->size = prefix & ((UINT32_C(1) << LANE_SHIFT) - 1);
   block->start = *index + PREFIX_SIZE;
   if (block->size > head - block->start)
      return false;
   *index = block->start + block->size;
   return true;
}

void
vprof_ring_copy(const struct vprof_ring *ring, const struct vprof_ring_block *block, uint8_t *out)
{
   transfer(ring, block->start, NULL, out, block->size);
}

void
vprof_ring_release(const struct vprof_ring *ring, uint32_t tail)
{
   store(ring, WORD_TAIL, tail);
}

uint32_t
vprof_ring_tail(const struct vprof_ring *ring)
{
   return load(ring, WORD_TAIL);
}

void
vprof_ring_mirror(const struct vprof_ring *ring, const struct vprof_ring *copy)
{
   uint8_t *data = (uint8_t *)copy->pieces[0].iov_base + VPROF_RING_HEADER_SIZE;
   uint32_t tail = vprof_ring_tail(ring), head = vprof_ring_head(ring, tail);
   uint32_t index = load(copy, WORD_HEAD);

   for (index = index - tail <= head - tail ? index : tail; index != head;) {
      uint32_t wrapped = index & (copy->capacity - 1);
      uint32_t size = (uint32_t)vprof_min(head - index, copy->capacity - wrapped);

      transfer(ring, index, NULL, data + wrapped, size);
      index += size;
   }
   store(copy, WORD_HEAD, head);
}

void
vprof_ring_acknowledge(const struct vprof_ring *ring, uint32_t number, uint32_t timing)
{
   store(ring, WORD_TIMING, timing);
   store(ring, WORD_ACKNOWLEDGED, number);
}

uint32_t
vprof_ring_acknowledged(const struct vprof_ring *ring)
{
   return load(ring, WORD_ACKNOWLEDGED);
}

uint32_t
vprof_ring_timing(const struct vprof_ring *ring)
{
   return load(ring, WORD_TIMING);
}

void
vprof_ring_set_clock(const struct vprof_ring *ring, uint32_t ms)
{
   store(ring, WORD_CLOCK, ms);
}

uint32_t
vprof_ring_clock(const struct vprof_ring *ring)
{
   return load(ring, WORD_CLOCK);
}
