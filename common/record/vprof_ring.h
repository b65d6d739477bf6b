/* SPDX-License-Identifier: MIT */

/* A queue of blocks from one producer to one consumer, in shared memory.
 *
 * It is the way back from the host to the guest, and also the way from a
 * context to its process's writer thread. Each end keeps its own index and only
 * publishes it, so whatever the other end writes into the memory, it can do no
 * worse than lose or garble its own data.
 */

#ifndef VPROF_RING_H
#define VPROF_RING_H

#include <stdbool.h>
#include <sys/uio.h>

#include "common/format/vprof_records.h"

/* Indices take the first page. The data that follows is a power of two long. */
#define VPROF_RING_HEADER_SIZE 4096
#define VPROF_RING_SIZE        (VPROF_RING_HEADER_SIZE + ((size_t)4 << 20))

/* A view of the memory, which on the host may be scattered. */
struct vprof_ring {
   const struct iovec *pieces;
   unsigned piece_count;
   uint32_t capacity;
};

/* Returns false if the memory is too small or misaligned to be a ring. */
bool vprof_ring_init(struct vprof_ring *ring, const struct iovec *pieces, unsigned piece_count);
/* Empties the ring. Neither end may be using it. */
void vprof_ring_reset(const struct vprof_ring *ring);

/* Returns false if the block does not fit. */
bool vprof_ring_push(const struct vprof_ring *ring, uint32_t *head, enum vprof_lane lane,
                     const uint8_t *block, uint32_t size);

struct vprof_ring_block {
   enum vprof_lane lane;
   uint32_t size;
   uint32_t start;
};

/* The consumer's calls: find where the data ends, walk up to there, release. */
uint32_t vprof_ring_head(const struct vprof_ring *ring, uint32_t tail);
bool vprof_ring_next(const struct vprof_ring *ring, uint32_t *index, uint32_t head,
                     struct vprof_ring_block *block);
void vprof_ring_copy(const struct vprof_ring *ring, const struct vprof_ring_block *block,
                     uint8_t *out);
void vprof_ring_release(const struct vprof_ring *ring, uint32_t tail);
uint32_t vprof_ring_tail(const struct vprof_ring *ring);

/* Brings a copy up to date, without consuming. The copy is as large and in one piece, and the
 * consumer releases both.
 */
void vprof_ring_mirror(const struct vprof_ring *ring, const struct vprof_ring *copy);

/* The number of the last control tag that the host handled, and the GPU timing mode
 * that it uses. A stock host leaves both 0.
 */
void vprof_ring_acknowledge(const struct vprof_ring *ring, uint32_t number, uint32_t timing);
uint32_t vprof_ring_timing(const struct vprof_ring *ring);
uint32_t vprof_ring_acknowledged(const struct vprof_ring *ring);

/* The host's clock when it last wrote, in milliseconds that wrap. By it a guest notices a pause. */
void vprof_ring_set_clock(const struct vprof_ring *ring, uint32_t ms);
uint32_t vprof_ring_clock(const struct vprof_ring *ring);

#endif
