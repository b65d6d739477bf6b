/* SPDX-License-Identifier: MIT */

/* The framing of a capture file: a header, then checksummed chunks. See docs/format.md. */

#ifndef VPROF_CONTAINER_H
#define VPROF_CONTAINER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define VPROF_FORMAT_MAJOR 1
#define VPROF_FORMAT_MINOR 5

#define VPROF_FILE_HEADER_SIZE  16
#define VPROF_CHUNK_HEADER_SIZE 40
#define VPROF_CHUNK_TARGET      ((size_t)1 << 20)
#define VPROF_CHUNK_MAX         ((size_t)8 << 20) /* stored or unpacked */
/* Of a file's unpacked records to its size. Timings are noisy, and pack to about a sixth. */
#define VPROF_MAX_RATIO 100

#define VPROF_CHUNK_ZSTD (1u << 0)
/* The lane ended in good order. In lane 0, so did the file. */
#define VPROF_CHUNK_LAST (1u << 1)

struct vprof_chunk {
   uint64_t stream;
   uint64_t checksum;
   uint32_t size;
   uint32_t unpacked_size;
   uint8_t lane;
   uint8_t flags;
};

void vprof_file_header_encode(uint8_t out[VPROF_FILE_HEADER_SIZE]);
/* Returns false if this is not a capture, of whatever version. */
bool vprof_file_header_decode(const uint8_t in[VPROF_FILE_HEADER_SIZE], unsigned *major,
                              unsigned *minor);

void vprof_chunk_encode(const struct vprof_chunk *chunk, uint8_t out[VPROF_CHUNK_HEADER_SIZE]);
/* Returns false if the header is damaged or its sizes are past the limit. */
bool vprof_chunk_decode(struct vprof_chunk *chunk, const uint8_t in[VPROF_CHUNK_HEADER_SIZE]);

/* Fletcher-64: cheaper than a table-driven CRC, in the profiled program's own process. */
uint64_t vprof_checksum(const uint8_t *bytes, size_t size);

#endif
