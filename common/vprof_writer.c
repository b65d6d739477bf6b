/* SPDX-License-Identifier: MIT */

#include "vprof_writer.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "vprof_clock.h"
#include "vprof_container.h"
#include "vprof_log.h"
#include "vprof_output.h"

#define PERIOD_NS        (25 * VPROF_MS)
#define CLOSE_TIMEOUT_NS (2 * VPROF_S)
/* How much may wait for a stuck disk. */
#define MAX_BATCH_SIZE ((size_t)128 << 20)

/* Chunks, each a struct vprof_chunk in the place of its header until it is sealed. */
struct batch {
   uint8_t *bytes;
   size_t size;
   size_t capacity;
};
_Static_assert(sizeof(struct vprof_chunk) <= VPROF_CHUNK_HEADER_SIZE, "must fit in its header");

struct vprof_writer {
   char path[PATH_MAX];
   int fd;
   uint64_t bytes_left;
   pthread_t thread;
   atomic_bool open;

   pthread_mutex_t lock; /* never held across a write */
   pthread_cond_t changed;
   struct vprof_source *sources;
   struct batch batch;
   bool incomplete; /* something could not be batched, so the file must not look whole */
   bool closing;
   bool finished;
};

static uint8_t *
batch_extend(struct vprof_writer *writer, size_t size)
{
   struct batch *batch = &writer->batch;

   if (batch->size + size > batch->capacity) {
      size_t capacity = 2 * (batch->size + size);
      uint8_t *bytes = capacity <= 2 * MAX_BATCH_SIZE ? realloc(batch->bytes, capacity) : NULL;
      if (!bytes) {
         writer->incomplete = true;
         return NULL;
      }
      batch->bytes = bytes;
      batch->capacity = capacity;
   }
   batch->size += size;
   return batch->bytes + batch->size - size;
}

static void
batch_last_chunk(struct vprof_writer *writer, uint64_t stream, unsigned lane)
{
   struct vprof_chunk chunk = {.stream = stream, .lane = (uint8_t)lane, .flags = VPROF_CHUNK_LAST};
   uint8_t *out = batch_extend(writer, VPROF_CHUNK_HEADER_SIZE);

   if (out)
      memcpy(out, &chunk, sizeof(chunk));
}

static void
batch_lane(struct vprof_writer *writer, struct vprof_source *source, enum vprof_lane lane,
           uint32_t head)
{
   struct vprof_chunk chunk = {.stream = source->stream, .lane = (uint8_t)lane};
   struct vprof_ring_block block;
   size_t chunk_offset = 0;

   for (uint32_t index = source->tail; vprof_ring_next(&source->ring, &index, head, &block);) {
      if (block.lane != lane || !block.size)
         continue;

      bool fresh = !chunk.size || chunk.size >= VPROF_CHUNK_TARGET;
      size_t header_size = fresh ? VPROF_CHUNK_HEADER_SIZE : 0;
      uint8_t *out = batch_extend(writer, header_size + block.size);
      if (!out)
         return;
      if (fresh) {
         chunk_offset = (size_t)(out - writer->batch.bytes);
         chunk.size = 0;
      }
      vprof_ring_copy(&source->ring, &block, out + header_size);
      chunk.size += block.size;
      memcpy(writer->batch.bytes + chunk_offset, &chunk, sizeof(chunk));
      source->lanes_seen |= 1u << lane;
   }
}

static void
batch_source(struct vprof_writer *writer, struct vprof_source *source, bool last)
{
   uint32_t head = vprof_ring_head(&source->ring, source->tail);

   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_LANE_COUNT; lane++) {
      /* Only this process speaks for the guest. */
      if (lane != VPROF_LANE_GUEST || source->owns_memory)
         batch_lane(writer, source, lane, head);
      if (last && source->lanes_seen & 1u << lane)
         batch_last_chunk(writer, source->stream, lane);
   }
   source->tail = head;
   vprof_ring_release(&source->ring, head);
}

static void
seal(struct batch *batch)
{
   for (size_t offset = 0; offset < batch->size;) {
      uint8_t *header = batch->bytes + offset;
      struct vprof_chunk chunk;

      memcpy(&chunk, header, sizeof(chunk));
      chunk.unpacked_size = chunk.size;
      chunk.checksum = vprof_checksum(header + VPROF_CHUNK_HEADER_SIZE, chunk.size);
      vprof_chunk_encode(&chunk, header);
      offset += VPROF_CHUNK_HEADER_SIZE + chunk.size;
   }
}

static bool
write_all(struct vprof_writer *writer, const uint8_t *bytes, size_t size)
{
   if (size > writer->bytes_left) {
      vprof_warn("%s has reached its size limit; recording stops", writer->path);
      return false;
   }
   writer->bytes_left -= size;

   while (size) {
      ssize_t written = write(writer->fd, bytes, size);
      if (written >= 0) {
         bytes += written;
         size -= (size_t)written;
      } else if (errno == EAGAIN) {
         poll(&(struct pollfd){.fd = writer->fd, .events = POLLOUT}, 1, -1);
      } else if (errno != EINTR) {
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
collect(struct vprof_writer *writer, struct batch *out)
{
   struct timespec deadline = deadline_in(PERIOD_NS);

   pthread_mutex_lock(&writer->lock);
   if (!writer->closing)
      pthread_cond_timedwait(&writer->changed, &writer->lock, &deadline);

   bool last = writer->closing;
   for (struct vprof_source *source = writer->sources; source; source = source->next)
      batch_source(writer, source, last);
   if (last && !writer->incomplete)
      batch_last_chunk(writer, 0, 0);

   struct batch empty = {out->bytes, 0, out->capacity};
   *out = writer->batch;
   writer->batch = empty;
   pthread_mutex_unlock(&writer->lock);
   return last;
}

static void *
run(void *data)
{
   struct vprof_writer *writer = data;
   struct batch batch = {0};
   uint8_t header[VPROF_FILE_HEADER_SIZE];

   vprof_file_header_encode(header);
   bool ok = write_all(writer, header, sizeof(header));
   for (bool last = false; ok && !last;) {
      last = collect(writer, &batch);
      seal(&batch);
      ok = write_all(writer, batch.bytes, batch.size);
   }
   free(batch.bytes);

   pthread_mutex_lock(&writer->lock);
   writer->open = false;
   writer->finished = true;
   free(writer->batch.bytes);
   writer->batch = (struct batch){0};
   pthread_cond_broadcast(&writer->changed);
   pthread_mutex_unlock(&writer->lock);
   return NULL;
}

/* With every signal blocked the thread runs none of the program's handlers,
 * and a closed pipe or a file size limit is an error instead of a death.
 */
static int
start_thread(struct vprof_writer *writer)
{
   pthread_condattr_t attributes;
   sigset_t all, saved;

   pthread_mutex_init(&writer->lock, NULL);
   pthread_condattr_init(&attributes);
   pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
   pthread_cond_init(&writer->changed, &attributes);
   pthread_condattr_destroy(&attributes);

   sigfillset(&all);
   pthread_sigmask(SIG_SETMASK, &all, &saved);
   int error = pthread_create(&writer->thread, NULL, run, writer);
   pthread_sigmask(SIG_SETMASK, &saved, NULL);
   return error;
}

struct vprof_writer *
vprof_writer_create(const char *pattern, bool forked, uint64_t max_bytes)
{
   struct vprof_writer *writer = calloc(1, sizeof(*writer));

   if (!writer)
      return NULL;
   writer->bytes_left = max_bytes;
   writer->open = true;

   writer->fd = vprof_output_open(pattern, forked, writer->path);
   int error = writer->fd < 0 ? errno : start_thread(writer);
   if (error) {
      vprof_warn("cannot write %s: %s; nothing is recorded", writer->path, strerror(error));
      if (writer->fd >= 0)
         close(writer->fd);
      free(writer);
      return NULL;
   }
   return writer;
}

void
vprof_writer_close(struct vprof_writer *writer)
{
   struct timespec deadline = deadline_in(CLOSE_TIMEOUT_NS);
   int error = 0;

   if (!writer)
      return;

   pthread_mutex_lock(&writer->lock);
   writer->closing = true;
   pthread_cond_broadcast(&writer->changed);
   while (!writer->finished && !error)
      error = pthread_cond_timedwait(&writer->changed, &writer->lock, &deadline);
   pthread_mutex_unlock(&writer->lock);

   if (error) {
      vprof_warn("gave up waiting to write the end of %s", writer->path);
      return;
   }
   pthread_join(writer->thread, NULL);
   close(writer->fd);
}

void
vprof_writer_abandon(struct vprof_writer *writer)
{
   if (writer)
      close(writer->fd);
}

bool
vprof_writer_is_open(struct vprof_writer *writer)
{
   return writer && atomic_load_explicit(&writer->open, memory_order_relaxed);
}

struct vprof_source *
vprof_writer_attach(struct vprof_writer *writer, uint64_t stream, void *shared_ring)
{
   struct vprof_source *source = calloc(1, sizeof(*source));

   if (!source)
      return NULL;
   source->stream = stream;
   source->owns_memory = !shared_ring;
   source->memory.iov_base = shared_ring ? shared_ring : malloc(VPROF_RING_SIZE);
   source->memory.iov_len = VPROF_RING_SIZE;
   if (!source->memory.iov_base) {
      free(source);
      return NULL;
   }
   vprof_ring_init(&source->ring, &source->memory, 1);
   vprof_ring_reset(&source->ring);

   pthread_mutex_lock(&writer->lock);
   source->next = writer->sources;
   writer->sources = source;
   pthread_mutex_unlock(&writer->lock);
   return source;
}

void
vprof_writer_detach(struct vprof_writer *writer, struct vprof_source *source)
{
   if (!source)
      return;

   pthread_mutex_lock(&writer->lock);
   if (writer->open)
      batch_source(writer, source, true);
   struct vprof_source **link = &writer->sources;
   while (*link != source)
      link = &(*link)->next;
   *link = source->next;
   pthread_mutex_unlock(&writer->lock);

   if (source->owns_memory)
      free(source->memory.iov_base);
   free(source);
}

bool
vprof_source_sink(void *data, enum vprof_lane lane, const uint8_t *block, uint32_t size)
{
   struct vprof_source *source = data;

   return vprof_ring_push(&source->ring, &source->head, lane, block, size);
}
