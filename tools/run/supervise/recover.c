/* SPDX-License-Identifier: MIT */

#include "recover.h"

#include <unistd.h>

#include "common/format/vprof_decode.h"

/* Whatever of a ring is in the file already is this near its lane's end. */
#define SEARCHED_BYTES (2 * VPROF_RING_SIZE)

static bool
fits(uint32_t offset, size_t size)
{
   return offset + (uint64_t)size <= VPROF_JOURNAL_MAX_SIZE;
}

bool
vprof_journal_read_header(int fd, struct vprof_journal_header *header)
{
   return pread(fd, header, sizeof(*header), 0) == sizeof(*header) &&
          header->version == VPROF_JOURNAL_VERSION && fits(header->block_at, VPROF_BLOCK_MAX) &&
          fits(header->block_size_at, sizeof(uint32_t)) && fits(header->ring_at, VPROF_RING_SIZE) &&
          fits(header->host_ring_at, VPROF_RING_SIZE);
}

static void
add_ring(GPtrArray *blocks, uint8_t *memory, enum vprof_lane lane)
{
   struct iovec piece = {memory, VPROF_RING_SIZE};
   struct vprof_ring_block block;
   struct vprof_ring ring;

   if (!vprof_ring_init(&ring, &piece, 1))
      return;

   uint32_t index = vprof_ring_tail(&ring), head = vprof_ring_head(&ring, index);
   while (vprof_ring_next(&ring, &index, head, &block)) {
      if (block.lane == lane && block.size && block.size <= VPROF_BLOCK_MAX) {
         uint8_t *bytes = g_malloc(block.size);

         vprof_ring_copy(&ring, &block, bytes);
         g_ptr_array_add(blocks, g_bytes_new_take(bytes, block.size));
      }
   }
}

/* The process may have died in the middle of a record, or of handing the block to the ring. */
static void
add_open_block(GPtrArray *blocks, const uint8_t *journal, const struct vprof_journal_header *header)
{
   const uint8_t *start = journal + header->block_at, *end = start;
   struct vprof_record record;
   uint32_t size;

   memcpy(&size, journal + header->block_size_at, sizeof(size));
   for (struct vprof_decoder decoder = vprof_decoder_for(start, MIN(size, VPROF_BLOCK_MAX));
        vprof_decode(&decoder, &record);)
      end = decoder.next;

   g_autoptr(GBytes) block = g_bytes_new(start, (size_t)(end - start));
   if (end > start && !(blocks->len && g_bytes_equal(block, blocks->pdata[blocks->len - 1])))
      g_ptr_array_add(blocks, g_steal_pointer(&block));
}

/* Blocks are stored as they are, and each has its own absolute time, so they can be looked for. */
static unsigned
count_written(const GPtrArray *blocks, const struct vprof_lane_index *lane)
{
   g_autoptr(GByteArray) chunk = g_byte_array_new();
   size_t searched = 0;

   for (unsigned i = lane->file ? lane->chunks->len : 0; i-- && searched < SEARCHED_BYTES;) {
      if (!vprof_chunk_load(lane->file, &g_array_index(lane->chunks, struct vprof_chunk_place, i),
                            chunk))
         continue;
      searched += chunk->len;

      for (unsigned count = blocks->len; count; count--) {
         size_t size;
         const void *block = g_bytes_get_data(blocks->pdata[count - 1], &size);

         if (memmem(chunk->data, chunk->len, block, size))
            return count;
      }
   }
   return 0;
}

static void
recover_lane(struct vprof_appender *appender, const struct vprof_lanes *lanes, enum vprof_lane lane,
             uint8_t *journal, const struct vprof_journal_header *header)
{
   g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);

   /* The GPU's lane is in the guest's own ring if the guest timed it. */
   add_ring(blocks, journal + header->ring_at, lane);
   if (lane != VPROF_LANE_GUEST)
      add_ring(blocks, journal + header->host_ring_at, lane);
   if (lane == VPROF_LANE_GUEST)
      add_open_block(blocks, journal, header);

   for (unsigned i = count_written(blocks, &lanes->of[lane]); i < blocks->len; i++)
      vprof_appender_add(appender, lanes->id, lane, g_bytes_get_data(blocks->pdata[i], NULL),
                         g_bytes_get_size(blocks->pdata[i]));
   if (appender->ends_in_order && (lanes->of[lane].file || blocks->len))
      vprof_batch_end_lane(&appender->batch, lanes->id, lane);
}

static void
note(struct vprof_appender *appender, uint64_t stream, const char *key, uint32_t value)
{
   g_autofree char *text = g_strdup_printf("%u", value);

   vprof_appender_add_info(appender, stream, VPROF_LANE_LAUNCH, key, text);
}

void
vprof_recover(struct vprof_appender *appender, const struct vprof_lanes *lanes, int fd)
{
   g_autoptr(GByteArray) memory = g_byte_array_new();
   uint8_t *journal = g_byte_array_set_size(memory, VPROF_JOURNAL_MAX_SIZE)->data;
   struct vprof_journal_header header;

   /* A 32-bit program's is a little smaller. */
   memset(journal, 0, memory->len);
   if (!vprof_journal_read_header(fd, &header) || pread(fd, journal, VPROF_JOURNAL_MAX_SIZE, 0) < 0)
      return;

   if (header.function) {
      note(appender, lanes->id, "in_function", header.function - 1);
      note(appender, lanes->id, "in_activity", header.activity);
   }
   if (!header.whole)
      return;

   if (!header.closed)
      vprof_appender_add_info(appender, lanes->id, VPROF_LANE_GUEST, "undrained", "1");
   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++)
      recover_lane(appender, lanes, lane, journal, &header);
}
