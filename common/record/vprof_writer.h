/* SPDX-License-Identifier: MIT */

/* Writes a capture file from a thread of its own.
 *
 * The thread reads each producer's ring a few dozen times a second, and frees the
 * blocks once they are in the file. No caller ever waits for the disk, and the
 * thread never calls a driver. When a write fails it warns once and stops.
 */

#ifndef VPROF_WRITER_H
#define VPROF_WRITER_H

#include "common/base/vprof_threads.h"
#include "vprof_batch.h"
#include "vprof_ring.h"

struct vprof_journal;
struct vprof_writer;

/* Sees the blocks of one context's producers. It is called under the writer's lock. */
struct vprof_tap {
   bool diverts; /* the blocks go to the file only as the tap adds them to the batch */
   void (*take)(struct vprof_tap *tap, const struct vprof_ring *ring,
                const struct vprof_ring_block *block);
   void (*flush)(struct vprof_tap *tap, struct vprof_batch *batch, bool last);
};

struct vprof_producer {
   uint64_t stream;
   struct iovec memory;
   struct vprof_ring ring;
   bool owns_memory;
   bool is_local;                 /* its producer is in this process */
   const struct vprof_ring *copy; /* that mirrors it, or NULL */
   uint32_t head;                 /* a local producer's */

   /* Under the writer's lock. */
   uint32_t tail;
   uint32_t lanes_seen;
   struct vprof_tap *tap;
   struct vprof_producer *next;
};

struct vprof_destination {
   int fd;           /* becomes the writer's; -1 if only taps want the records */
   const char *name; /* for warnings */
   bool continues;   /* the file has its header already */
   uint64_t max_bytes;
};

/* Warns and returns NULL on failure. */
struct vprof_writer *vprof_writer_create(const struct vprof_destination *destination);

/* Has the thread write what is left and end the file, and does not wait for that. */
void vprof_writer_end(struct vprof_writer *writer);
/* The same, and waits a bounded time. Returns false if the disk is stuck.
 * The writer stays allocated, since other threads may still reach it.
 */
bool vprof_writer_close(struct vprof_writer *writer);
/* Has the thread end without waiting for a full pipe. A write() that hangs cannot be left. */
void vprof_writer_give_up(struct vprof_writer *writer);
/* For one that has no producers, and was closed with success. */
void vprof_writer_destroy(struct vprof_writer *writer);
/* For a forked child, which has the descriptor but not the thread. */
void vprof_writer_abandon(struct vprof_writer *writer);

bool vprof_writer_is_open(struct vprof_writer *writer);
/* The errno of the write that failed, or 0. */
int vprof_writer_error(struct vprof_writer *writer);
/* Has the rings emptied now, instead of in a moment. Never waits. */
void vprof_writer_nudge(struct vprof_writer *writer);

/* Adds a producer over a new ring, for vprof_producer_sink(). It shares the tap of its stream.
 * Returns NULL if there is no memory.
 */
struct vprof_producer *vprof_writer_attach(struct vprof_writer *writer, uint64_t stream);
/* The same for a context that has a journal; or, given one, over a ring that the host fills. */
struct vprof_producer *vprof_writer_attach_journal(struct vprof_writer *writer,
                                                   struct vprof_journal *journal,
                                                   void *shared_ring);
/* Takes what is left in the ring and frees the producer, which may be NULL. The guest's goes last.
 */
void vprof_writer_detach(struct vprof_writer *writer, struct vprof_producer *producer);
/* Puts a tap on a stream's producers, or with NULL takes it off. */
void vprof_writer_tap(struct vprof_writer *writer, uint64_t stream, struct vprof_tap *tap);

/* Adds a whole chunk, from any thread. Returns false if it would crowd out the producers' records.
 */
bool vprof_writer_put(struct vprof_writer *writer, const struct vprof_chunk *chunk,
                      const uint8_t *payload);

/* A vprof_sink, whose data is a producer. */
bool vprof_producer_sink(void *producer, enum vprof_lane lane, const uint8_t *block, uint32_t size);

#endif
