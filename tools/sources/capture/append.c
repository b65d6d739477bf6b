/* SPDX-License-Identifier: MIT */

#include "append.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/base/vprof_value.h"
#include "common/record/vprof_stream.h"

bool
vprof_appender_init(struct vprof_appender *appender, const char *path, GError **error)
{
   *appender = (struct vprof_appender){.fd = open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW)};
   if (appender->fd < 0)
      return vprof_fail(error, "cannot add to %s: %s", path, g_strerror(errno));
   if (flock(appender->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
      return vprof_fail(error, "%s is still being written", path);

   appender->capture = vprof_capture_open((char *[]){(char *)path, NULL}, error);
   if (!appender->capture)
      return false;

   appender->file = appender->capture->files->pdata[0];
   appender->ends_in_order = !appender->file->truncated;
   return true;
}

void
vprof_appender_add(struct vprof_appender *appender, uint64_t stream, enum vprof_lane lane,
                   const uint8_t *records, size_t size)
{
   uint8_t *room = vprof_batch_reserve(&appender->batch, stream, lane, (uint32_t)size);

   if (room)
      memcpy(room, records, size);
}

void
vprof_appender_add_info(struct vprof_appender *appender, uint64_t stream, enum vprof_lane lane,
                        const char *key, const char *value)
{
   g_autoptr(GByteArray) record = g_byte_array_new();
   uint64_t key_length = strlen(key);
   uint8_t start[VPROF_MAX_RECORD];
   const uint8_t *end =
      vprof_put_lone_record(start, VPROF_RECORD_INFO, &key_length, 1, key_length + strlen(value));

   g_byte_array_append(record, start, (unsigned)(end - start));
   g_byte_array_append(record, (const uint8_t *)key, (unsigned)key_length);
   g_byte_array_append(record, (const uint8_t *)value, (unsigned)strlen(value));
   vprof_appender_add(appender, stream, lane, record->data, record->len);
}

void
vprof_appender_note(struct vprof_appender *appender, const char *key, const char *value)
{
   const GArray *ids = appender->file->stream_ids;

   for (unsigned i = 0; i < ids->len; i++)
      vprof_appender_add_info(appender, g_array_index(ids, uint64_t, i), VPROF_LANE_LAUNCH, key,
                              value);
}

void
vprof_appender_note_number(struct vprof_appender *appender, const char *key, uint64_t value)
{
   g_autofree char *text = g_strdup_printf("%" PRIu64, value);

   if (value != VPROF_NONE)
      vprof_appender_note(appender, key, text);
}

bool
vprof_appender_commit(struct vprof_appender *appender, GError **error)
{
   struct vprof_batch *batch = &appender->batch;
   const struct vprof_file *file = appender->file;
   off_t end = (off_t)file->whole_size;

   if (appender->ends_in_order)
      vprof_batch_end_lane(batch, 0, 0);
   vprof_batch_seal(batch);

   /* Half a chunk would swallow what follows it. A short write is for want of room. */
   errno = ENOSPC;
   return (!ftruncate(appender->fd, end) &&
           pwrite(appender->fd, batch->bytes, batch->size, end) == (ssize_t)batch->size) ||
          vprof_fail(error, "cannot add to %s: %s", file->path, g_strerror(errno));
}

void
vprof_appender_finish(struct vprof_appender *appender)
{
   if (appender->fd >= 0)
      close(appender->fd);
   vprof_capture_destroy(appender->capture);
   free(appender->batch.bytes);
}
