/* SPDX-License-Identifier: MIT */

#include "pack.h"

#include <zstd.h>

#include "index.h"
#include "util/output_file.h"

/* Timings are noise to a match finder, so higher levels gain little. */
#define ZSTD_LEVEL 1
/* Before packing. It is also how much a damaged byte costs. */
#define PACKED_CHUNK_SIZE (64 * 1024)

/* A lane's writing is spread over the file, so that a file cut short keeps some of each. */
struct lane_writer {
   FILE *file;
   const struct vprof_lane_index *index;
   struct vprof_chunk header;
   unsigned next_chunk;
   struct vprof_index_builder *builder; /* or NULL */
};

static void
put_chunk(FILE *file, struct vprof_chunk *chunk, const uint8_t *payload)
{
   uint8_t header[VPROF_CHUNK_HEADER_SIZE];

   chunk->checksum = vprof_checksum(payload, chunk->size);
   vprof_chunk_encode(chunk, header);
   fwrite(header, sizeof(header), 1, file);
   if (payload)
      fwrite(payload, chunk->size, 1, file);
}

/* Empties `records`. */
static void
put_records(const struct lane_writer *lane, GByteArray *records)
{
   struct vprof_chunk chunk = lane->header;

   if (!records->len)
      return;

   g_autofree uint8_t *packed = g_malloc(records->len);
   size_t size = ZSTD_compress(packed, records->len, records->data, records->len, ZSTD_LEVEL);
   /* Under a coarse clock, records can pack so well that the reader would refuse them. */
   bool smaller = !ZSTD_isError(size) &&
                  (chunk.lane == VPROF_LANE_BLOBS || size * VPROF_MAX_RATIO >= records->len);

   chunk.flags = smaller ? VPROF_CHUNK_ZSTD : 0;
   chunk.size = smaller ? (uint32_t)size : records->len;
   chunk.unpacked_size = records->len;
   put_chunk(lane->file, &chunk, smaller ? packed : records->data);
   vprof_index_builder_add(lane->builder, &chunk, records);
   g_byte_array_set_size(records, 0);
}

static bool
put_block(void *lane, G_GNUC_UNUSED enum vprof_lane number, const uint8_t *block, uint32_t size)
{
   g_autoptr(GByteArray) records = g_byte_array_append(g_byte_array_new(), block, size);

   put_records(lane, records);
   return true;
}

static void
put_next(struct lane_writer *lane)
{
   /* Half a record: it reads as damage, as the chunk that it stands for did. */
   static const uint8_t damage[] = {VPROF_RECORD_DROPPED};
   g_autoptr(GByteArray) records = g_byte_array_new();
   g_autoptr(GByteArray) loaded = g_byte_array_new();
   const GArray *chunks = lane->index->chunks;

   for (; lane->next_chunk < chunks->len; lane->next_chunk++) {
      const struct vprof_chunk_place *place =
         &g_array_index(chunks, struct vprof_chunk_place, lane->next_chunk);

      if (records->len && records->len + place->chunk.unpacked_size > PACKED_CHUNK_SIZE)
         break;
      if (vprof_chunk_load(lane->index->file, place, loaded)) {
         g_byte_array_append(records, loaded->data, loaded->len);
      } else {
         put_records(lane, records);
         put_records(lane, g_byte_array_append(records, damage, sizeof(damage)));
      }
   }
   put_records(lane, records);
}

static struct lane_writer *
furthest_behind(struct lane_writer lanes[VPROF_LANE_COUNT])
{
   struct lane_writer *found = NULL;
   double least = 1;

   for (unsigned i = VPROF_LANE_GUEST; i < VPROF_LANE_INDEX; i++) {
      const struct vprof_lane_index *index = lanes[i].index;
      double done =
         index->file && index->chunks->len ? (double)lanes[i].next_chunk / index->chunks->len : 1;
      if (done < least) {
         least = done;
         found = &lanes[i];
      }
   }
   return found;
}

static void
put_context(FILE *file, const struct vprof_lanes *lanes)
{
   struct lane_writer writers[VPROF_LANE_COUNT];
   struct vprof_index_builder *builder =
      vprof_index_builder_create(lanes, put_block, &writers[VPROF_LANE_INDEX]);
   bool indexed = builder;

   for (unsigned i = 0; i < VPROF_LANE_COUNT; i++)
      writers[i] = (struct lane_writer){
         file, &lanes->of[i], {.stream = lanes->id, .lane = (uint8_t)i}, 0, builder};

   for (unsigned i = 0; lanes->sites && i < lanes->sites->len; i++) {
      g_autoptr(GByteArray) block = g_bytes_unref_to_array(g_bytes_ref(lanes->sites->pdata[i]));
      put_records(&writers[VPROF_LANE_SITES], block);
   }
   for (struct lane_writer *lane; !ferror(file) && (lane = furthest_behind(writers));)
      put_next(lane);
   vprof_index_builder_destroy(builder);

   /* A file that ends early may have lost a whole lane, so none of its lanes counts as ended. */
   for (unsigned i = 0; i < VPROF_LANE_COUNT; i++) {
      writers[i].header.flags = VPROF_CHUNK_LAST;
      if (i == VPROF_LANE_INDEX ? indexed : lanes->of[i].closed && !lanes->of[i].file->truncated)
         put_chunk(file, &writers[i].header, NULL);
   }
}

bool
vprof_pack(const struct vprof_capture *capture, enum vprof_pack_choice choice, const char *path,
           bool quiet, GError **error)
{
   g_auto(vprof_output_file) out = {.quiet = quiet};
   uint8_t header[VPROF_FILE_HEADER_SIZE];

   if (!vprof_output_file_open(&out, path, error))
      return false;

   vprof_file_header_encode(header);
   fwrite(header, sizeof(header), 1, out.file);
   for (unsigned i = 0; i < capture->streams->len; i++) {
      const struct vprof_lanes *lanes = capture->streams->pdata[i];
      if (choice == VPROF_PACK_ALL || lanes->of[VPROF_LANE_GUEST].file)
         put_context(out.file, lanes);
   }
   put_chunk(out.file, &(struct vprof_chunk){.flags = VPROF_CHUNK_LAST}, NULL);
   return vprof_output_file_commit(&out, error);
}

bool
vprof_pack_check_path(const char *path, GError **error)
{
   g_auto(vprof_output_file) out = {0};

   return vprof_output_file_open(&out, path, error);
}
