/* SPDX-License-Identifier: MIT */

#include "vprof_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "common/base/vprof_clock.h"
#include "common/base/vprof_descriptor.h"
#include "common/base/vprof_log.h"
#include "common/format/vprof_container.h"
#include "vprof_journal.h"
#include "vprof_overhead.h"
#include "vprof_watch.h"

#define PERIOD_NS        (25 * VPROF_MS)
#define CLOSE_TIMEOUT_NS (2 * VPROF_S)
#define POLL_MS          50
#define REOPENED_FD      100

struct vprof_writer {
   char path[PATH_MAX];
   struct vprof_descriptor file;
   bool continues;
   uint64_t bytes_left;
   pthread_t thread;
   atomic_bool open;
   atomic_bool given_up;
   atomic_int error;
   bool joined;

   pthread_mutex_t lock; /* never held across a write */
   pthread_cond_t changed;
   struct vprof_producer *producers;
   struct vprof_batch batch;
   bool collecting; /* false once the last batch has been taken */
   bool closing;
};

static void
batch_lane(struct vprof_writer *writer, struct vprof_producer *producer, enum vprof_lane lane,
           uint32_t head)
{
   struct vprof_tap *tap = lane < VPROF_TIMED_LANES ? producer->tap : NULL;
   bool stored = writer->file.fd >= 0 && !(tap && tap->diverts);
   struct vprof_ring_block block;

   for (uint32_t index = producer->tail; vprof_ring_next(&producer->ring, &index, head, &block);) {
      if (block.lane != lane || !block.size)
         continue;
      if (tap)
         tap->take(tap, &producer->ring, &block);

      uint8_t *room =
         stored ? vprof_batch_reserve(&writer->batch, producer->stream, lane, block.size) : NULL;
      if (room) {
         vprof_ring_copy(&producer->ring, &block, room);
         producer->lanes_seen |= 1u << lane;
      }
   }
}

static void
batch_producer(struct vprof_writer *writer, struct vprof_producer *producer, bool last)
{
   uint32_t head = vprof_ring_head(&producer->ring, producer->tail);

   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++) {
      /* Only this process speaks for the guest. */
      if (lane != VPROF_LANE_GUEST || producer->is_local)
         batch_lane(writer, producer, lane, head);
      if (last && producer->lanes_seen & 1u << lane)
         vprof_batch_end_lane(&writer->batch, producer->stream, lane);
   }
   batch_lane(writer, producer, VPROF_LANE_HOST_CPU, head);
   producer->tail = head;

   /* The host's producer is the newer, so it has had its turn. */
   if (producer->tap && producer->is_local)
      producer->tap->flush(producer->tap, &writer->batch, last);
}

/* Returns false if the file's name no longer leads to it. */
static bool
reopen(struct vprof_writer *writer)
{
   int fd = open(writer->path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
   struct vprof_descriptor found = vprof_descriptor_of(fd);
   bool same = fd >= 0 && found.device == writer->file.device && found.inode == writer->file.inode;

   /* A program that has closed them all may count on getting the lowest numbers. */
   int moved = same ? fcntl(fd, F_DUPFD_CLOEXEC, REOPENED_FD) : -1;
   if (fd >= 0)
      close(fd);
   if (moved < 0)
      return false;

   flock(moved, LOCK_EX | LOCK_NB);
   writer->file.fd = moved;
   return true;
}

static bool
write_all(struct vprof_writer *writer, const uint8_t *bytes, size_t size)
{
   if (size > writer->bytes_left) {
      vprof_warn("%s has reached its size limit; recording stops", writer->path);
      writer->error = EFBIG;
      return false;
   }
   writer->bytes_left -= size;

   if (size && writer->file.fd >= 0 && !vprof_descriptor_is_ours(&writer->file) &&
       !reopen(writer)) {
      vprof_warn("the program has closed %s; recording stops", writer->path);
      writer->error = EBADF;
      return false;
   }

   while (size && writer->file.fd >= 0) {
      ssize_t written = write(writer->file.fd, bytes, size);
      if (written >= 0) {
         bytes += written;
         size -= (size_t)written;
      } else if (errno == EAGAIN) {
         poll(&(struct pollfd){.fd = writer->file.fd, .events = POLLOUT}, 1, POLL_MS);
         if (writer->given_up)
            return false;
      } else if (errno != EINTR) {
         writer->error = errno;
         vprof_warn("cannot write %s: %s; recording stops", writer->path, strerror(errno));
         return false;
      }
   }
   return true;
}

static struct timespec
deadline_in(uint64_t ns)
{
   uint64_t at = vprof_monotonic_ns() + ns;

   return (struct timespec){.tv_sec = (time_t)(at / VPROF_S), .tv_nsec = (long)(at % VPROF_S)};
}

/* Waits a period, and swaps an empty batch for all that is new. Returns true at the end. */
static bool
collect(struct vprof_writer *writer, struct vprof_batch *out)
{
   struct timespec deadline = deadline_in(PERIOD_NS);

   pthread_mutex_lock(&writer->lock);
   vprof_watch_sleep(vprof_monotonic_ns() + PERIOD_NS);
   if (!writer->closing)
      pthread_cond_timedwait(&writer->changed, &writer->lock, &deadline);
   vprof_watch_wake();

   bool last = writer->closing;
   for (struct vprof_producer *producer = writer->producers; producer; producer = producer->next) {
      /* What the round before took is in the file by now. */
      vprof_ring_release(&producer->ring, producer->tail);
      if (producer->copy)
         vprof_ring_release(producer->copy, producer->tail);
      batch_producer(writer, producer, last);
   }
   if (last && !writer->batch.incomplete)
      vprof_batch_end_lane(&writer->batch, 0, 0);
   writer->collecting = !last;

   struct vprof_batch empty = {out->bytes, 0, out->capacity, 0, writer->batch.incomplete};
   *out = writer->batch;
   writer->batch = empty;
   pthread_mutex_unlock(&writer->lock);
   return last;
}

static void *
run(void *data)
{
   struct vprof_writer *writer = data;
   struct vprof_batch batch = {0};
   uint8_t header[VPROF_FILE_HEADER_SIZE];
   uint64_t cpu_ns = 0;

   vprof_file_header_encode(header);
   bool ok = writer->continues || write_all(writer, header, sizeof(header));
   for (unsigned round = 1, last = false; ok && !last; round++) {
      if (round % (VPROF_S / PERIOD_NS) == 0 && vprof_threads_are_orphans())
         vprof_writer_end(writer);
      last = collect(writer, &batch);
      vprof_watch_threads();
      vprof_batch_seal(&batch);
      ok = write_all(writer, batch.bytes, batch.size);
      vprof_overhead_add_helper(&cpu_ns, vprof_thread_cpu_ns());
   }
   free(batch.bytes);

   pthread_mutex_lock(&writer->lock);
   writer->open = writer->collecting = false;
   free(writer->batch.bytes);
   writer->batch = (struct vprof_batch){0};
   pthread_cond_broadcast(&writer->changed);
   pthread_mutex_unlock(&writer->lock);
   return NULL;
}

static int
start_thread(struct vprof_writer *writer)
{
   pthread_condattr_t attributes;

   pthread_mutex_init(&writer->lock, NULL);
   pthread_condattr_init(&attributes);
   pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
   pthread_cond_init(&writer->changed, &attributes);
   pthread_condattr_destroy(&attributes);
   return vprof_thread_start(&writer->thread, run, writer);
}

struct vprof_writer *
vprof_writer_create(const struct vprof_destination *destination)
{
   struct vprof_writer *writer = calloc(1, sizeof(*writer));
   int error = ENOMEM;

   if (writer) {
      snprintf(writer->path, sizeof(writer->path), "%s", destination->name);
      writer->file = vprof_descriptor_of(destination->fd);
      writer->continues = destination->continues;
      writer->bytes_left = destination->max_bytes;
      writer->open = writer->collecting = true;
      error = start_thread(writer);
   }
   if (!error)
      return writer;

   vprof_warn("cannot write %s: %s; nothing is recorded", destination->name, strerror(error));
   if (destination->fd >= 0)
      close(destination->fd);
   free(writer);
   return NULL;
}

void
vprof_writer_end(struct vprof_writer *writer)
{
   pthread_mutex_lock(&writer->lock);
   writer->closing = true;
   pthread_cond_broadcast(&writer->changed);
   pthread_mutex_unlock(&writer->lock);
}

static bool
ends_within(struct vprof_writer *writer, uint64_t ns)
{
   struct timespec deadline = deadline_in(ns);
   int error = 0;

   pthread_mutex_lock(&writer->lock);
   while (writer->open && !error)
      error = pthread_cond_timedwait(&writer->changed, &writer->lock, &deadline);
   pthread_mutex_unlock(&writer->lock);
   return !error;
}

void
vprof_writer_give_up(struct vprof_writer *writer)
{
   writer->given_up = true;
}

bool
vprof_writer_close(struct vprof_writer *writer)
{
   if (!writer || writer->joined)
      return true;

   vprof_writer_end(writer);
   if (!ends_within(writer, CLOSE_TIMEOUT_NS)) {
      vprof_warn("gave up waiting to write the end of %s", writer->path);

      /* After dlclose() a thread that was left would wake in code that is gone. */
      vprof_writer_give_up(writer);
      if (!ends_within(writer, VPROF_MS * 10 * POLL_MS))
         return false;
   }
   pthread_join(writer->thread, NULL);
   vprof_writer_abandon(writer);
   writer->joined = true;
   return true;
}

void
vprof_writer_destroy(struct vprof_writer *writer)
{
   pthread_cond_destroy(&writer->changed);
   pthread_mutex_destroy(&writer->lock);
   free(writer);
}

void
vprof_writer_abandon(struct vprof_writer *writer)
{
   if (writer && !writer->joined)
      vprof_descriptor_close(&writer->file);
}

bool
vprof_writer_is_open(struct vprof_writer *writer)
{
   return writer && atomic_load_explicit(&writer->open, memory_order_relaxed);
}

int
vprof_writer_error(struct vprof_writer *writer)
{
   return writer->error;
}

void
vprof_writer_nudge(struct vprof_writer *writer)
{
   pthread_cond_broadcast(&writer->changed);
}

static struct vprof_producer *
attach(struct vprof_writer *writer, uint64_t stream, void *memory, bool is_local,
       const struct vprof_ring *copy)
{
   struct vprof_producer *producer = calloc(1, sizeof(*producer));

   if (!producer)
      return NULL;
   producer->stream = stream;
   producer->is_local = is_local;
   producer->copy = copy;
   producer->owns_memory = !memory;
   producer->memory.iov_base = memory ? memory : malloc(VPROF_RING_SIZE);
   producer->memory.iov_len = VPROF_RING_SIZE;
   if (!producer->memory.iov_base) {
      free(producer);
      return NULL;
   }
   vprof_ring_init(&producer->ring, &producer->memory, 1);
   vprof_ring_reset(&producer->ring);

   pthread_mutex_lock(&writer->lock);
   for (const struct vprof_producer *other = writer->producers; other; other = other->next)
      producer->tap = other->stream == stream ? other->tap : producer->tap;
   producer->next = writer->producers;
   writer->producers = producer;
   pthread_mutex_unlock(&writer->lock);
   return producer;
}

struct vprof_producer *
vprof_writer_attach(struct vprof_writer *writer, uint64_t stream)
{
   return attach(writer, stream, NULL, true, NULL);
}

struct vprof_producer *
vprof_writer_attach_journal(struct vprof_writer *writer, struct vprof_journal *journal,
                            void *shared_ring)
{
   return attach(writer, journal->header.stream, shared_ring ? shared_ring : journal->ring_memory,
                 !shared_ring, shared_ring && journal->shared ? &journal->host_ring : NULL);
}

void
vprof_writer_detach(struct vprof_writer *writer, struct vprof_producer *producer)
{
   if (!producer)
      return;

   pthread_mutex_lock(&writer->lock);
   if (writer->collecting)
      batch_producer(writer, producer, true);
   struct vprof_producer **link = &writer->producers;
   while (*link != producer)
      link = &(*link)->next;
   *link = producer->next;
   pthread_mutex_unlock(&writer->lock);

   if (producer->owns_memory)
      free(producer->memory.iov_base);
   free(producer);
}

void
vprof_writer_tap(struct vprof_writer *writer, uint64_t stream, struct vprof_tap *tap)
{
   pthread_mutex_lock(&writer->lock);
   for (struct vprof_producer *producer = writer->producers; producer; producer = producer->next)
      producer->tap = producer->stream == stream ? tap : producer->tap;
   pthread_mutex_unlock(&writer->lock);
}

bool
vprof_writer_put(struct vprof_writer *writer, const struct vprof_chunk *chunk,
                 const uint8_t *payload)
{
   pthread_mutex_lock(&writer->lock);
   bool fits =
      writer->collecting && writer->batch.size + chunk->size <= VPROF_MAX_BATCH_SIZE / 4 * 3;
   uint8_t *room = fits ? vprof_batch_add(&writer->batch, chunk) : NULL;
   if (room && chunk->size)
      memcpy(room, payload, chunk->size);
   pthread_mutex_unlock(&writer->lock);
   return room;
}

bool
vprof_producer_sink(void *data, enum vprof_lane lane, const uint8_t *block, uint32_t size)
{
   struct vprof_producer *producer = data;

   return vprof_ring_push(&producer->ring, &producer->head, lane, block, size);
}
