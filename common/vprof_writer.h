/* SPDX-License-Identifier: MIT */

/* Writes a process's capture file from a thread of its own.
 *
 * The thread empties each source's ring a few dozen times a second, so a
 * killed program loses only its last moments, and no caller ever waits for the
 * disk. It never calls a driver. When a write fails it warns once and stops.
 */

#ifndef VPROF_WRITER_H
#define VPROF_WRITER_H

#include "vprof_ring.h"

struct vprof_writer;

struct vprof_source {
   uint64_t stream;
   struct iovec memory;
   struct vprof_ring ring;
   bool owns_memory;
   uint32_t head; /* the producer's, if that is in this process */

   /* Under the writer's lock. */
   uint32_t tail;
   uint32_t lanes_seen;
   struct vprof_source *next;
};

/* See vprof_output_open() for the first two. Warns and returns NULL on failure. */
struct vprof_writer *vprof_writer_create(const char *pattern, bool forked, uint64_t max_bytes);

/* Writes what is left and ends the file, waiting a bounded time for the disk.
 * The writer stays allocated, since at exit other threads may still reach it.
 */
void vprof_writer_close(struct vprof_writer *writer);

/* For a forked child, which has the descriptor but not the thread. */
void vprof_writer_abandon(struct vprof_writer *writer);

bool vprof_writer_is_open(struct vprof_writer *writer);

/* Adds a source over a ring that the host fills, or with NULL over a new one for
 * vprof_source_sink(). Returns NULL if there is no memory.
 */
struct vprof_source *vprof_writer_attach(struct vprof_writer *writer, uint64_t stream,
                                         void *shared_ring);
/* Takes what is left in the ring and frees the source, which may be NULL. */
void vprof_writer_detach(struct vprof_writer *writer, struct vprof_source *source);

/* A vprof_sink, whose data is a source. */
bool vprof_source_sink(void *source, enum vprof_lane lane, const uint8_t *block, uint32_t size);

#endif
