/* SPDX-License-Identifier: MIT */

#include "vprof_store.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "util/compress.h"
#include "util/hash_table.h"
#include "util/mesa-blake3.h"

#define PIECE_SIZE      VPROF_CHUNK_TARGET
#define MIN_PACKED_SIZE 256
/* Past this many, what has been stored is forgotten, and may be stored again. */
#define MAX_REMEMBERED (1u << 20)

struct vprof_store {
   struct vprof_recording *recording;
   uint64_t id;
   struct vprof_stream items;
   uint8_t piece[VPROF_MAX_RECORD + PIECE_SIZE];
   uint8_t packed[PIECE_SIZE];
};

static bool
put_chunk(void *data, enum vprof_lane lane, const uint8_t *bytes, uint32_t size)
{
   struct vprof_store *store = data;
   struct vprof_chunk chunk = {
      .stream = store->id, .size = size, .unpacked_size = size, .lane = (uint8_t)lane};

#if defined(HAVE_ZSTD) && defined(HAVE_COMPRESSION)
   size_t packed_size =
      size < MIN_PACKED_SIZE
         ? 0
         : util_compress_deflate(bytes, size, store->packed, MIN2(size, sizeof(store->packed)));
   if (packed_size) {
      chunk.size = (uint32_t)packed_size;
      chunk.flags = VPROF_CHUNK_ZSTD;
      bytes = store->packed;
   }
#endif
   return vprof_writer_put(store->recording->writer, &chunk, bytes);
}

struct vprof_store *
vprof_store_create(struct vprof_recording *recording, uint64_t stream)
{
   struct vprof_store *store = malloc(sizeof(*store));

   if (store) {
      store->recording = recording;
      store->id = stream;
      vprof_stream_init(&store->items, VPROF_LANE_ITEMS, put_chunk, store);
   }
   return store;
}

void
vprof_store_commit(struct vprof_store *store)
{
   vprof_stream_commit(&store->items);
}

void
vprof_store_destroy(struct vprof_store *store)
{
   if (store)
      vprof_store_commit(store);
   free(store);
}

static void *
tag_of(const struct vprof_item_record *item)
{
   return (void *)(uintptr_t)(item->key_high | 1); /* NOLINT(performance-no-int-to-ptr) */
}

static bool
is_stored(struct vprof_recording *recording, const struct vprof_item_record *item)
{
   pthread_mutex_lock(&recording->stored_lock);
   bool found = recording->stored &&
                _mesa_hash_table_u64_search(recording->stored, item->key_low) == tag_of(item);
   pthread_mutex_unlock(&recording->stored_lock);
   return found;
}

static void
remember(struct vprof_recording *recording, const struct vprof_item_record *item)
{
   pthread_mutex_lock(&recording->stored_lock);
   if (!recording->stored)
      recording->stored = _mesa_hash_table_u64_create(NULL);
   if (recording->stored && ++recording->stored_count % MAX_REMEMBERED == 0)
      _mesa_hash_table_u64_clear(recording->stored);
   if (recording->stored)
      _mesa_hash_table_u64_insert(recording->stored, item->key_low, tag_of(item));
   pthread_mutex_unlock(&recording->stored_lock);
}

static bool
put_data(struct vprof_store *store, const struct vprof_item_record *item, const uint8_t *data)
{
   for (uint64_t offset = 0; offset < item->size; offset += PIECE_SIZE) {
      size_t length = vprof_min(item->size - offset, PIECE_SIZE);
      uint8_t *text =
         vprof_put_lone_record(store->piece, VPROF_RECORD_BLOB,
                               (uint64_t[]){item->key_low, item->key_high, offset}, 3, length);

      memcpy(text, data + offset, length);
      if (!put_chunk(store, VPROF_LANE_BLOBS, store->piece,
                     (uint32_t)(text + length - store->piece)))
         return false;
   }
   remember(store->recording, item);
   return true;
}

/* Returns why the data is absent, or 0. */
static enum vprof_absence
store_data(struct vprof_store *store, struct vprof_item_record *item, const void *data)
{
   uint64_t key[2];
   blake3_hash hash;

   if (item->size > VPROF_MAX_ITEM_SIZE)
      return VPROF_ABSENT_TOO_LARGE;
   if (!data || !item->size)
      return VPROF_ABSENT_UNREADABLE;

   _mesa_blake3_compute(data, item->size, hash);
   memcpy(key, hash, sizeof(key));
   item->key_low = le64toh(key[0]);
   item->key_high = le64toh(key[1]);
   return is_stored(store->recording, item) || put_data(store, item, data) ? 0
                                                                           : VPROF_ABSENT_DROPPED;
}

void
vprof_store_put(struct vprof_store *store, struct vprof_item_record item, const char *name,
                const void *data, uint64_t size)
{
   item.size = size;

   enum vprof_absence absence = store_data(store, &item, data);
   if (absence) {
      item.size = item.key_high = 0;
      item.key_low = absence;
   }

   VPROF_FIELDS(item) as = {item};
   vprof_stream_put_text(&store->items, VPROF_RECORD_ITEM, as.fields, VPROF_FIELD_COUNT(item), name,
                         strlen(name));
   vprof_stream_break(&store->items);
}
