/* SPDX-License-Identifier: MIT */

/* A recording context's unwritten records, in memory that outlives the process.
 *
 * A crash, _exit() or exec leaves the writer's thread no time, and a handler
 * or an interposed libc would change the program. So the block being filled and
 * the ring live in a memfd, which is sent to `run`; blocks stay in the ring
 * until they are in the file; and `run` adds to the file what it lacks.
 *
 * The header is the same for a 32-bit program, and gives the other parts' offsets.
 */

#ifndef VPROF_JOURNAL_H
#define VPROF_JOURNAL_H

#include "vprof_ring.h"
#include "vprof_stream.h"

/* Names the abstract datagram socket that takes the memfds. */
#define VPROF_JOURNAL_VARIABLE "VIRGLPROF_RUN"
#define VPROF_JOURNAL_VERSION  1

struct vprof_journal_header {
   uint64_t stream;
   uint32_t version;
   uint32_t closed; /* the context has left the recording */
   uint32_t has_frames;
   uint32_t whole; /* the file takes every block: it has not failed, and nothing thins them */

   /* Of the call in progress: its function + 1, or 0; and then its activity. */
   uint32_t function, activity;

   uint32_t block_at, block_size_at; /* the size is a uint32_t */
   uint32_t ring_at;
   uint32_t host_ring_at; /* a copy of the one that the host fills */
};

struct vprof_journal {
   struct vprof_journal_header header;
   bool shared;
   struct iovec host_memory;
   struct vprof_ring host_ring;
   struct vprof_stream stream;
   _Alignas(VPROF_RING_HEADER_SIZE) uint8_t ring_memory[VPROF_RING_SIZE];
   uint8_t host_ring_memory[]; /* only if it is shared */
};

#define VPROF_JOURNAL_MAX_SIZE (sizeof(struct vprof_journal) + VPROF_RING_SIZE)

/* It is private memory if it is not to be shared, or cannot be. Returns NULL if there is none. */
struct vprof_journal *vprof_journal_create(uint64_t stream, bool share);
void vprof_journal_destroy(struct vprof_journal *journal);

#endif
