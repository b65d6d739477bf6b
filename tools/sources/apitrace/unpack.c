/* SPDX-License-Identifier: MIT */

/* zlib reads the file, and libarchive what zlib gives. libarchive has a gzip filter too, but that
 * one ignores the checksum, and so would read a damaged file as other numbers.
 */

#include "unpack.h"

#include <errno.h>
#include <unistd.h>

#include <archive.h>
#include <zlib.h>

struct vprof_unpacker {
   const char *name;
   gzFile file;
   struct archive *archive;
   bool drained; /* the file has given its last byte */
   bool ended, cut;
   const char *next; /* unpacked, and not yet read */
   size_t left;
   char block[65536];
};

static la_ssize_t
read_block(struct archive *archive, void *data, const void **block)
{
   struct vprof_unpacker *unpacker = data;
   int got = gzread(unpacker->file, unpacker->block, sizeof(unpacker->block)), status;

   gzerror(unpacker->file, &status);
   if (got < 0)
      archive_set_error(archive, errno, "%s",
                        status == Z_ERRNO ? g_strerror(errno) : "its gzip data is damaged");
   unpacker->drained = !got;
   unpacker->cut = status == Z_BUF_ERROR;
   *block = unpacker->block;
   return got;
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
   gzFile file = strcmp(path, "-") ? gzopen(path, "rbe") : gzdopen(dup(STDIN_FILENO), "rb");

   if (!file) {
      vprof_fail(error, "cannot open %s: %s", name, g_strerror(errno));
      return NULL;
   }

   struct vprof_unpacker *unpacker = g_new0(struct vprof_unpacker, 1);
   struct archive *archive = unpacker->archive = archive_read_new();
   struct archive_entry *entry;

   unpacker->name = name;
   unpacker->file = file;
   archive_read_support_filter_xz(archive);
   archive_read_support_filter_zstd(archive);
   archive_read_support_format_empty(archive);
   archive_read_support_format_raw(archive);

   int status = archive_read_open(archive, unpacker, NULL, read_block, NULL);
   if (check(unpacker, status ? status : archive_read_next_header(archive, &entry), error))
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
   gzclose(unpacker->file);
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
   return unpacker->cut;
}
