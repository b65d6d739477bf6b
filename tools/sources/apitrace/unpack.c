/* SPDX-License-Identifier: MIT */

/* gzip is undone here, and libarchive reads what that gives. Its own gzip filter ignores the
 * checksum, and so would read a damaged file as other numbers. zlib's gzread() takes a damaged
 * header of a later member for the end of the file.
 */

#include "unpack.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include <archive.h>
#include <zlib.h>

#define BLOCK_SIZE 65536

struct vprof_unpacker {
   const char *name;
   FILE *file;
   z_stream stream; /* its input is what is left of `stored`, whether or not that is gzip */
   bool is_gzip, in_member;
   struct archive *archive;
   bool drained; /* the file has given its last byte */
   bool ended, cut;
   const char *next; /* unpacked, and not yet read */
   size_t left;
   uint8_t stored[BLOCK_SIZE], inflated[BLOCK_SIZE];
};

static bool
has_input(struct vprof_unpacker *unpacker)
{
   z_stream *stream = &unpacker->stream;

   if (!stream->avail_in && !ferror(unpacker->file)) {
      stream->next_in = unpacker->stored;
      stream->avail_in = (uInt)fread(unpacker->stored, 1, BLOCK_SIZE, unpacker->file);
   }
   return stream->avail_in;
}

/* Returns its size, or -1 for damage. A file may have several members, with zeros between. */
static la_ssize_t
inflate_block(struct vprof_unpacker *unpacker)
{
   z_stream *stream = &unpacker->stream;

   stream->next_out = unpacker->inflated;
   stream->avail_out = BLOCK_SIZE;
   while (stream->avail_out && has_input(unpacker)) {
      if (!unpacker->in_member && !*stream->next_in) {
         stream->next_in++;
         stream->avail_in--;
         continue;
      }

      int status = inflate(stream, Z_NO_FLUSH);
      unpacker->in_member = status == Z_OK;
      if (status != Z_OK && (status != Z_STREAM_END || inflateReset(stream) != Z_OK))
         return -1;
   }
   return BLOCK_SIZE - stream->avail_out;
}

static la_ssize_t
read_block(struct archive *archive, void *data, const void **block)
{
   struct vprof_unpacker *unpacker = data;
   la_ssize_t size = 0;

   *block = unpacker->is_gzip ? unpacker->inflated : unpacker->stored;
   if (unpacker->is_gzip) {
      size = inflate_block(unpacker);
   } else if (has_input(unpacker)) {
      size = unpacker->stream.avail_in;
      unpacker->stream.avail_in = 0;
   }

   if (size < 0 || ferror(unpacker->file)) {
      archive_set_error(archive, EIO, "%s",
                        size < 0 ? "its gzip data is damaged" : g_strerror(errno));
      return -1;
   }
   unpacker->drained = !size;
   return size;
}

/* A filter that fails for want of more bytes has met a cut, which is not an error. */
static bool
check(struct vprof_unpacker *unpacker, int status, GError **error)
{
   const char *why = archive_error_string(unpacker->archive);

   unpacker->ended = status != ARCHIVE_OK;
   unpacker->cut |= status < 0;
   return status >= 0 || unpacker->drained ||
          vprof_fail(error, "cannot read %s: %s", unpacker->name, why ? why : "it is damaged");
}

struct vprof_unpacker *
vprof_unpacker_open(const char *path, const char *name, GError **error)
{
   FILE *file = strcmp(path, "-") ? fopen(path, "rbe") : fdopen(dup(STDIN_FILENO), "rb");

   if (!file) {
      vprof_fail(error, "cannot open %s: %s", name, g_strerror(errno));
      return NULL;
   }

   struct vprof_unpacker *unpacker = g_new0(struct vprof_unpacker, 1);
   struct archive *archive = unpacker->archive = archive_read_new();
   struct archive_entry *entry;

   unpacker->name = name;
   unpacker->file = file;
   unpacker->is_gzip = has_input(unpacker) && !memcmp(unpacker->stored, "\x1f\x8b", 2) &&
                       inflateInit2(&unpacker->stream, 16 + MAX_WBITS) == Z_OK;
   archive_read_support_filter_xz(archive);
   archive_read_support_filter_zstd(archive);
   archive_read_support_format_empty(archive);
   archive_read_support_format_raw(archive);

   int status = archive_read_open(archive, unpacker, NULL, read_block, NULL);
   /* The count takes in the file itself. Each further layer would multiply what a small file gives.
    */
   if (archive_filter_count(archive) + unpacker->is_gzip > 2)
      vprof_fail(error, "%s is compressed more than once, so unpack it first", name);
   else if (check(unpacker, status ? status : archive_read_next_header(archive, &entry), error))
      return unpacker;
   vprof_unpacker_destroy(unpacker);
   return NULL;
}

void
vprof_unpacker_destroy(struct vprof_unpacker *unpacker)
{
   if (!unpacker)
      return;
   archive_read_free(unpacker->archive);
   inflateEnd(&unpacker->stream);
   fclose(unpacker->file);
   g_free(unpacker);
}

ssize_t
vprof_unpacker_read(struct vprof_unpacker *unpacker, char *out, size_t size, GError **error)
{
   if (unpacker->ended)
      return 0;

   /* archive_read_data() would drop what it has gathered when it meets a cut. */
   while (!unpacker->left) {
      int status = archive_read_data_block(unpacker->archive, (const void **)&unpacker->next,
                                           &unpacker->left, &(la_int64_t){0});
      if (!check(unpacker, status, error))
         return -1;
      if (unpacker->ended)
         return 0;
   }
   size = MIN(size, unpacker->left);
   memcpy(out, unpacker->next, size);
   unpacker->next += size;
   unpacker->left -= size;
   return (ssize_t)size;
}

bool
vprof_unpacker_was_cut(const struct vprof_unpacker *unpacker)
{
   return unpacker->cut || unpacker->in_member;
}
