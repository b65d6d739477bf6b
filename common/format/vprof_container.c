/* SPDX-License-Identifier: MIT */

#include "vprof_container.h"

#include <endian.h>
#include <string.h>

#include "common/base/vprof_clock.h"

static const uint8_t file_magic[8] = {0x89, 'V', 'P', 'R', 'O', 'F', '\r', '\n'};
static const uint8_t chunk_magic[4] = {'V', 'P', 'C', 'K'};

#define CHUNK_SUMMED_SIZE 32

static void
put(uint8_t *out, uint64_t value, unsigned size)
{
   for (unsigned i = 0; i < size; i++)
      out[i] = (uint8_t)(value >> (8 * i));
}

static uint64_t
get(const uint8_t *in, size_t size)
{
   uint64_t value = 0;

   for (size_t i = 0; i < size; i++)
      value |= (uint64_t)in[i] << (8 * i);
   return value;
}

void
vprof_file_header_encode(uint8_t out[VPROF_FILE_HEADER_SIZE])
{
   memcpy(out, file_magic, sizeof(file_magic));
   put(out + 8, VPROF_FORMAT_MAJOR, 2);
   put(out + 10, VPROF_FORMAT_MINOR, 2);
   put(out + 12, 0, 4);
}

bool
vprof_file_header_decode(const uint8_t in[VPROF_FILE_HEADER_SIZE], unsigned *major, unsigned *minor)
{
   *major = (unsigned)get(in + 8, 2);
   *minor = (unsigned)get(in + 10, 2);
   return !memcmp(in, file_magic, sizeof(file_magic));
}

void
vprof_chunk_encode(const struct vprof_chunk *chunk, uint8_t out[VPROF_CHUNK_HEADER_SIZE])
{
   memcpy(out, chunk_magic, sizeof(chunk_magic));
   put(out + 4, chunk->lane, 1);
   put(out + 5, chunk->flags, 1);
   put(out + 6, 0, 2);
   put(out + 8, chunk->stream, 8);
   put(out + 16, chunk->size, 4);
   put(out + 20, chunk->unpacked_size, 4);
   put(out + 24, chunk->checksum, 8);
   put(out + CHUNK_SUMMED_SIZE, vprof_checksum(out, CHUNK_SUMMED_SIZE), 8);
}

bool
vprof_chunk_decode(struct vprof_chunk *chunk, const uint8_t in[VPROF_CHUNK_HEADER_SIZE])
{
   chunk->lane = in[4];
   chunk->flags = in[5];
   chunk->stream = get(in + 8, 8);
   chunk->size = (uint32_t)get(in + 16, 4);
   chunk->unpacked_size = (uint32_t)get(in + 20, 4);
   chunk->checksum = get(in + 24, 8);
   return !memcmp(in, chunk_magic, sizeof(chunk_magic)) &&
          get(in + CHUNK_SUMMED_SIZE, 8) == vprof_checksum(in, CHUNK_SUMMED_SIZE) &&
          chunk->size <= VPROF_CHUNK_MAX && chunk->unpacked_size <= VPROF_CHUNK_MAX;
}

uint64_t
vprof_checksum(const uint8_t *bytes, size_t size)
{
   /* As many bytes as the sums can take between reductions. */
   const size_t stretch = (size_t)4 * 65536;
   uint64_t low = 0, high = 0;

   for (size_t start = 0; start < size; start += stretch) {
      size_t end = vprof_min(start + stretch, size);
      size_t i = start;

      for (; i + 4 <= end; i += 4) {
         uint32_t word;
         memcpy(&word, bytes + i, 4);
         low += le32toh(word);
         high += low;
      }
      if (i < end) {
         low += get(bytes + i, end - i);
         high += low;
      }
      low %= UINT32_MAX;
      high %= UINT32_MAX;
   }
   return high << 32 | low;
}
