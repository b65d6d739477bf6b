/* SPDX-License-Identifier: MIT */

#include "blobs.h"

#include "common/format/vprof_contents.h"
#include "common/format/vprof_decode.h"
#include "source.h"

struct piece {
   const struct vprof_lane_index *lane;
   unsigned chunk;
   uint64_t offset;
   size_t start, length; /* in the chunk */
};

struct blob {
   uint64_t key[2];
   GArray *pieces;
};

struct vprof_blobs {
   GHashTable *by_key;

   /* Small pieces share a chunk, and are asked for in order. */
   const struct vprof_chunk_place *loaded;
   GByteArray *bytes;
};

static int
same_key(const void *a, const void *b)
{
   return !memcmp(a, b, sizeof(((struct blob *)0)->key));
}

static void
destroy_blob(void *data)
{
   g_array_unref(((struct blob *)data)->pieces);
   g_free(data);
}

static bool
load(struct vprof_blobs *blobs, const struct vprof_lane_index *lane, unsigned chunk)
{
   const struct vprof_chunk_place *place =
      &g_array_index(lane->chunks, struct vprof_chunk_place, chunk);

   if (place != blobs->loaded)
      blobs->loaded = vprof_chunk_load(lane->file, place, blobs->bytes) ? place : NULL;
   return blobs->loaded;
}

static void
index_chunk(struct vprof_blobs *blobs, const struct vprof_lane_index *lane, unsigned chunk)
{
   struct vprof_decoder decoder = vprof_decoder_for(blobs->bytes->data, blobs->bytes->len);
   struct vprof_record record;

   while (vprof_decode(&decoder, &record)) {
      struct blob fresh = {{record.blob.key_low, record.blob.key_high}, NULL};
      struct blob *blob = g_hash_table_lookup(blobs->by_key, &fresh);
      struct piece piece = {lane, chunk, record.blob.offset,
                            (size_t)((const uint8_t *)record.text - blobs->bytes->data),
                            record.text_length};

      if (record.type != VPROF_RECORD_BLOB)
         continue;
      if (!blob) {
         fresh.pieces = g_array_new(false, false, sizeof(piece));
         blob = g_memdup2(&fresh, sizeof(fresh));
         g_hash_table_add(blobs->by_key, blob);
      }
      g_array_append_val(blob->pieces, piece);
   }
}

struct vprof_blobs *
vprof_blobs_index(const struct vprof_profile *profile)
{
   const struct vprof_capture *capture = vprof_profile_capture(profile);
   struct vprof_blobs *blobs = g_new0(struct vprof_blobs, 1);

   blobs->by_key = g_hash_table_new_full(g_int64_hash, same_key, destroy_blob, NULL);
   blobs->bytes = g_byte_array_new();
   for (unsigned i = 0; capture && i < capture->streams->len; i++) {
      const struct vprof_lanes *lanes = capture->streams->pdata[i];
      const struct vprof_lane_index *lane = &lanes->of[VPROF_LANE_BLOBS];

      for (unsigned chunk = 0; lane->file && chunk < lane->chunks->len; chunk++) {
         if (load(blobs, lane, chunk))
            index_chunk(blobs, lane, chunk);
      }
   }
   return blobs;
}

void
vprof_blobs_destroy(struct vprof_blobs *blobs)
{
   g_hash_table_unref(blobs->by_key);
   g_byte_array_unref(blobs->bytes);
   g_free(blobs);
}

/* There may be several copies, some of them cut short, but each has its pieces in order. */
uint8_t *
vprof_blobs_load(struct vprof_blobs *blobs, const struct vprof_item_record *item)
{
   const struct blob *blob =
      g_hash_table_lookup(blobs->by_key, (uint64_t[]){item->key_low, item->key_high});

   if (!blob || !item->size || item->size > VPROF_MAX_ITEM_SIZE)
      return NULL;

   uint8_t *data = g_malloc(item->size + 1);
   uint64_t filled = 0;
   for (unsigned i = 0; i < blob->pieces->len; i++) {
      const struct piece *piece = &g_array_index(blob->pieces, struct piece, i);

      if (piece->offset == filled && piece->length <= item->size - filled &&
          load(blobs, piece->lane, piece->chunk)) {
         memcpy(data + filled, blobs->bytes->data + piece->start, piece->length);
         filled += piece->length;
      }
   }
   data[item->size] = 0;
   if (filled == item->size)
      return data;
   g_free(data);
   return NULL;
}
