/* SPDX-License-Identifier: MIT */

#include "spool.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "common/format/vprof_decode.h"
#include "common/record/vprof_stream.h"

#define BLOCK_SIZE 65536
#define MAX_PACKED (8 * VPROF_MAX_VARINT)

/* A block is its size and then calls, with their numbers and starts as steps from the last. */
struct block {
   uint32_t size;
   uint8_t bytes[BLOCK_SIZE];
};

struct vprof_spool {
   FILE *file;
   int failure; /* an errno */
   uint64_t offset;
   struct vprof_spooled last;
   struct block block;
};

static bool
fail(int number, GError **error)
{
   return vprof_fail(error, "cannot write a temporary file in %s: %s. TMPDIR chooses the folder",
                     g_get_tmp_dir(), g_strerror(number));
}

struct vprof_spool *
vprof_spool_create(GError **error)
{
   g_autofree char *path = g_build_filename(g_get_tmp_dir(), "virglprof-XXXXXX", NULL);
   int fd = g_mkstemp(path);
   FILE *file = fd < 0 ? NULL : fdopen(fd, "w");

   if (!file) {
      fail(errno, error);
      return NULL;
   }
   unlink(path);

   struct vprof_spool *spool = g_new0(struct vprof_spool, 1);
   spool->file = file;
   return spool;
}

void
vprof_spool_destroy(struct vprof_spool *spool)
{
   if (spool)
      fclose(spool->file);
   g_free(spool);
}

static void
write_block(struct vprof_spool *spool)
{
   size_t size = offsetof(struct block, bytes) + spool->block.size;

   if (fwrite(&spool->block, size, 1, spool->file) != 1 || fflush(spool->file))
      spool->failure = errno;
   spool->offset += size;
   spool->block.size = 0;
   spool->last = (struct vprof_spooled){0};
}

/* Most calls have no GPU time, and then take a byte for it. */
static uint8_t *
put_time(uint8_t *out, int64_t start, int64_t duration, int64_t *last_start)
{
   *out++ = start || duration;
   if (!start && !duration)
      return out;
   out = vprof_put_varint(out, vprof_zigzag((uint64_t)start - (uint64_t)*last_start));
   *last_start = start;
   return vprof_put_varint(out, (uint64_t)duration);
}

static void
get_time(struct vprof_decoder *in, int64_t *start, int64_t *duration, int64_t *last_start)
{
   *start = *duration = 0;
   if (vprof_decode_varint(in)) {
      *start = *last_start = (int64_t)((uint64_t)*last_start + vprof_decode_step(in));
      *duration = (int64_t)vprof_decode_varint(in);
   }
}

void
vprof_spool_add(struct vprof_spool *spool, const struct vprof_spooled *call)
{
   if (spool->block.size > BLOCK_SIZE - 2 * MAX_PACKED)
      write_block(spool);

   uint8_t *out = vprof_put_varint(spool->block.bytes + spool->block.size, call->function + 1);
   if (call->function != VPROF_SPOOLED_FRAME_END) {
      out = vprof_put_varint(out, vprof_zigzag(call->number - spool->last.number));
      out = vprof_put_varint(out, call->program);
      out = vprof_put_varint(out, vprof_zigzag((uint64_t)call->pixels));
      out = put_time(out, call->cpu_start, call->cpu_dura, &spool->last.cpu_start);
      out = put_time(out, call->gpu_start, call->gpu_dura, &spool->last.gpu_start);
      spool->last.number = call->number;
   }
   spool->block.size = (uint32_t)(out - spool->block.bytes);
}

bool
vprof_spool_mark(struct vprof_spool *spool, uint64_t *offset, GError **error)
{
   write_block(spool);
   *offset = spool->offset;
   return !spool->failure || fail(spool->failure, error);
}

void
vprof_spool_visit(const struct vprof_spool *spool, uint64_t from, uint64_t to,
                  void (*visit)(void *data, const struct vprof_spooled *call), void *data)
{
   struct block block;

   while (from < to) {
      ssize_t got = pread(fileno(spool->file), &block, sizeof(block), (off_t)from);
      if (got < (ssize_t)sizeof(block.size) || (size_t)got - sizeof(block.size) < block.size) {
         vprof_say("cannot read back a temporary file, so the result is incomplete");
         return;
      }
      from += sizeof(block.size) + block.size;

      struct vprof_spooled call = {0}, last = {0};
      for (struct vprof_decoder in = vprof_decoder_for(block.bytes, block.size);
           in.next < in.end;) {
         call.function = vprof_decode_varint(&in) - 1;
         if (call.function != VPROF_SPOOLED_FRAME_END) {
            call.number += vprof_decode_step(&in);
            call.program = vprof_decode_varint(&in);
            call.pixels = (int64_t)vprof_decode_step(&in);
            get_time(&in, &call.cpu_start, &call.cpu_dura, &last.cpu_start);
            get_time(&in, &call.gpu_start, &call.gpu_dura, &last.gpu_start);
         }
         visit(data, &call);
      }
   }
}
