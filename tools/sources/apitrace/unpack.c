/* SPDX-License-Identifier: MIT */

#include "unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define PACKED_SIZE 65536
#define MAGIC_SIZE  4
/* Enough for `xz -9` and `zstd --long`. */
#define MAX_WINDOW_BITS 28

enum step {
   STEP_GOES_ON,
   STEP_TOO_WIDE,
   STEP_ENDED,
   STEP_FAILED
};

/* What is left of a buffer. */
struct span {
   uint8_t *next;
   size_t size;
};

struct vprof_unpacker {
   const char *name;
   int fd;
   const struct codec *codec; /* NULL for plain bytes */
   bool in_stream;

   z_stream gzip;
   lzma_stream xz;
   ZSTD_DStream *zstd;

   struct span in;
   uint8_t packed[PACKED_SIZE];
};

/* A file may hold several streams, one after another. */
struct codec {
   const char *name;
   const char *magic;
   enum step (*step)(struct vprof_unpacker *unpacker, struct span *in, struct span *out);
};

static enum step
step_gzip(struct vprof_unpacker *unpacker, struct span *in, struct span *out)
{
   z_stream *stream = &unpacker->gzip;

   if (!unpacker->in_stream &&
       (stream->state ? inflateReset(stream) : inflateInit2(stream, 16 + MAX_WBITS)) != Z_OK)
      return STEP_FAILED;
   stream->next_in = in->next;
   stream->avail_in = (uInt)in->size;
   stream->next_out = out->next;
   stream->avail_out = (uInt)out->size;

   int result = inflate(stream, Z_NO_FLUSH);
   *in = (struct span){stream->next_in, stream->avail_in};
   *out = (struct span){stream->next_out, stream->avail_out};
   if (result == Z_STREAM_END)
      return STEP_ENDED;
   return result == Z_OK || result == Z_BUF_ERROR ? STEP_GOES_ON : STEP_FAILED;
}

static enum step
step_xz(struct vprof_unpacker *unpacker, struct span *in, struct span *out)
{
   lzma_stream *stream = &unpacker->xz;

   if (!unpacker->in_stream &&
       lzma_stream_decoder(stream, UINT64_C(1) << MAX_WINDOW_BITS, 0) != LZMA_OK)
      return STEP_FAILED;
   stream->next_in = in->next;
   stream->avail_in = in->size;
   stream->next_out = out->next;
   stream->avail_out = out->size;

   lzma_ret result = lzma_code(stream, LZMA_RUN);
   *in = (struct span){(uint8_t *)stream->next_in, stream->avail_in};
   *out = (struct span){stream->next_out, stream->avail_out};
   if (result == LZMA_MEMLIMIT_ERROR)
      return STEP_TOO_WIDE;
   if (result == LZMA_STREAM_END)
      return STEP_ENDED;
   return result == LZMA_OK || result == LZMA_BUF_ERROR ? STEP_GOES_ON : STEP_FAILED;
}

static enum step
step_zstd(struct vprof_unpacker *unpacker, struct span *in, struct span *out)
{
   ZSTD_inBuffer from = {in->next, in->size, 0};
   ZSTD_outBuffer to = {out->next, out->size, 0};

   if (!unpacker->zstd) {
      unpacker->zstd = ZSTD_createDStream();
      if (!unpacker->zstd)
         return STEP_FAILED;
      ZSTD_DCtx_setParameter(unpacker->zstd, ZSTD_d_windowLogMax, MAX_WINDOW_BITS);
   }

   size_t result = ZSTD_decompressStream(unpacker->zstd, &to, &from);
   *in = (struct span){in->next + from.pos, in->size - from.pos};
   *out = (struct span){out->next + to.pos, out->size - to.pos};
   if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
      return STEP_TOO_WIDE;
   if (ZSTD_isError(result))
      return STEP_FAILED;
   return result ? STEP_GOES_ON : STEP_ENDED;
}

static const struct codec codecs[] = {
   {"gzip", "\x1f\x8b", step_gzip},
   {"xz", "\3757zX", step_xz},
   {"zstd", "\x28\xb5\x2f\xfd", step_zstd},
   {"zstd", "\x50\x2a\x4d\x18", step_zstd}, /* pzstd begins with a frame to be skipped */
};

static ssize_t
read_file(struct vprof_unpacker *unpacker, void *out, size_t size, GError **error)
{
   ssize_t got;

   while ((got = read(unpacker->fd, out, size)) < 0 && errno == EINTR)
      continue;
   if (got < 0)
      vprof_fail(error, "cannot read %s: %s", unpacker->name, g_strerror(errno));
   return got;
}

struct vprof_unpacker *
vprof_unpacker_open(const char *path, const char *name, GError **error)
{
   struct vprof_unpacker *unpacker = g_new0(struct vprof_unpacker, 1);
   struct span *in = &unpacker->in;
   ssize_t got = 1;

   unpacker->name = name;
   unpacker->fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
   if (unpacker->fd < 0) {
      vprof_fail(error, "cannot open %s: %s", name, g_strerror(errno));
      got = -1;
   }
   for (in->next = unpacker->packed; got > 0 && in->size < MAGIC_SIZE; in->size += (size_t)got)
      got = read_file(unpacker, in->next + in->size, MAGIC_SIZE - in->size, error);
   if (got < 0) {
      vprof_unpacker_destroy(unpacker);
      return NULL;
   }

   for (unsigned i = 0; i < G_N_ELEMENTS(codecs); i++) {
      if (!memcmp(in->next, codecs[i].magic, strlen(codecs[i].magic)))
         unpacker->codec = &codecs[i];
   }
   return unpacker;
}

void
vprof_unpacker_destroy(struct vprof_unpacker *unpacker)
{
   if (!unpacker)
      return;
   if (unpacker->fd >= 0)
      close(unpacker->fd);
   if (unpacker->gzip.state)
      inflateEnd(&unpacker->gzip);
   lzma_end(&unpacker->xz);
   ZSTD_freeDStream(unpacker->zstd);
   g_free(unpacker);
}

static ssize_t
read_plain(struct vprof_unpacker *unpacker, char *out, size_t size, GError **error)
{
   struct span *in = &unpacker->in;

   if (!in->size)
      return read_file(unpacker, out, size, error);
   size = MIN(size, in->size);
   memcpy(out, in->next, size);
   *in = (struct span){in->next + size, in->size - size};
   return (ssize_t)size;
}

ssize_t
vprof_unpacker_read(struct vprof_unpacker *unpacker, char *out, size_t size, GError **error)
{
   struct span *in = &unpacker->in, left = {(uint8_t *)out, size};

   if (!unpacker->codec)
      return read_plain(unpacker, out, size, error);

   for (bool at_end = false; left.size == size && !at_end;) {
      if (!in->size) {
         ssize_t got = read_file(unpacker, unpacker->packed, PACKED_SIZE, error);
         if (got < 0)
            return -1;
         *in = (struct span){unpacker->packed, (size_t)got};
         at_end = !got;
      }
      /* Between streams there may be padding. */
      for (; !unpacker->in_stream && in->size && !*in->next; in->size--)
         in->next++;
      if (!unpacker->in_stream && !in->size)
         continue;

      enum step step = unpacker->codec->step(unpacker, in, &left);
      if (step == STEP_TOO_WIDE) {
         vprof_fail(error, "%s needs over %d MiB of memory to unpack; have %s do that first",
                    unpacker->name, 1 << (MAX_WINDOW_BITS - 20), unpacker->codec->name);
         return -1;
      }
      if (step == STEP_FAILED) {
         vprof_fail(error, "%s cannot be unpacked: its %s data is damaged", unpacker->name,
                    unpacker->codec->name);
         return -1;
      }
      unpacker->in_stream = step == STEP_GOES_ON;
   }
   return (ssize_t)(size - left.size);
}

bool
vprof_unpacker_was_cut(const struct vprof_unpacker *unpacker)
{
   return unpacker->in_stream;
}
