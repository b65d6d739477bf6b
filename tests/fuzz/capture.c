/* SPDX-License-Identifier: MIT */

/* Captures. The input is a byte that picks the output, and then a whole file; or else, so that
 * checksums do not keep changes from the records, pieces of a lane, a stream, a size and a payload.
 */

#include <string.h>

#include "common/format/vprof_container.h"
#include "fuzz.h"

static void
write_chunks(FILE *file, struct input input)
{
   uint8_t header[VPROF_CHUNK_HEADER_SIZE];

   vprof_file_header_encode(header);
   fwrite(header, VPROF_FILE_HEADER_SIZE, 1, file);
   while (input.size) {
      uint32_t lane = take(&input, 1), stream = take(&input, 1);
      struct input payload = take_piece(&input, take(&input, 2));

      vprof_chunk_encode(&(struct vprof_chunk){stream, vprof_checksum(payload.data, payload.size),
                                               (uint32_t)payload.size, (uint32_t)payload.size,
                                               lane & 7, lane >> 3 & VPROF_CHUNK_LAST},
                         header);
      fwrite(header, sizeof(header), 1, file);
      fwrite(payload.data, payload.size, 1, file);
   }
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   struct input input = {data, size};
   unsigned choice = take(&input, 1);
   char *path;
   FILE *file = scratch_file(0, &path);

   if (input.size >= 2 && !memcmp(input.data, "\x89V", 2))
      fwrite(input.data, input.size, 1, file);
   else
      write_chunks(file, input);
   fflush(file);
   write_output(path, choice);
   return 0;
}
