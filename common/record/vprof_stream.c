/* SPDX-License-Identifier: MIT */

#include "vprof_stream.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

static void
start_block(struct vprof_stream *stream)
{
   stream->block[0] = VPROF_RECORD_ORIGIN;
   stream->size = 1;
   stream->base_time_ns = 0;
   stream->base_position = 0;
   stream->records = 0;
}

void
vprof_stream_init(struct vprof_stream *stream, enum vprof_lane lane, vprof_sink sink,
                  void *sink_data)
{
   memset(stream, 0, offsetof(struct vprof_stream, block));
   stream->lane = lane;
   stream->sink = sink;
   stream->sink_data = sink_data;
   start_block(stream);
}

void
vprof_stream_commit(
   struct vprof_stream *stream) /* NOLINT(misc-no-recursion): an empty block has room */
{
   if (stream->size == 1)
      return;

   if (stream->sink(stream->sink_data, stream->lane, stream->block, stream->size))
      stream->dropped = 0;
   else
      stream->dropped += stream->records;

   start_block(stream);
   if (stream->dropped) {
      vprof_note_dropped(stream, (struct vprof_dropped_record){stream->dropped});
      stream->records = 0;
      stream->lost_context = true;
   }
}

void
vprof_stream_put_text(struct vprof_stream *stream, enum vprof_record_type type,
                      const uint64_t *fields, unsigned count, const char *text, size_t length)
{
   length = vprof_min(length, VPROF_MAX_TEXT);
   if (stream->size + length > VPROF_BLOCK_MAX - VPROF_MAX_RECORD)
      vprof_stream_commit(stream);

   uint32_t start = stream->size;
   vprof_stream_put(stream, type, stream->time_ns, fields, count);
   stream->block[start + 1] |= VPROF_SHAPE_TEXT;

   uint8_t *out = vprof_put_varint(stream->block + stream->size, length);
   memcpy(out, text, length);
   stream->size = (uint32_t)(out + length - stream->block);
}

void
vprof_stream_put_decoded(struct vprof_stream *stream, const struct vprof_record *record)
{
   stream->position = record->position;
   stream->time_ns = record->time_ns;
   if (record->text_length)
      vprof_stream_put_text(stream, record->type, record->fields, VPROF_MAX_FIELDS, record->text,
                            record->text_length);
   else
      vprof_stream_put(stream, record->type, record->time_ns, record->fields, VPROF_MAX_FIELDS);
}

uint8_t *
vprof_put_lone_record(uint8_t out[VPROF_MAX_RECORD], enum vprof_record_type type,
                      const uint64_t *fields, unsigned count, size_t text_length)
{
   const uint8_t start[] = {VPROF_RECORD_ORIGIN, (uint8_t)type, (uint8_t)(count | VPROF_SHAPE_TEXT),
                            0, 0};
   uint8_t *next = mempcpy(out, start, sizeof(start));

   for (unsigned i = 0; i < count; i++)
      next = vprof_put_varint(next, fields[i]);
   return vprof_put_varint(next, text_length);
}

void
vprof_stream_info(struct vprof_stream *stream, const char *key, const char *format, ...)
{
   char text[VPROF_MAX_TEXT];
   uint64_t key_length = (uint64_t)snprintf(text, sizeof(text), "%s", key);
   va_list args;

   va_start(args, format);
   vsnprintf(text + key_length, sizeof(text) - key_length, format, args);
   va_end(args);
   vprof_stream_put_text(stream, VPROF_RECORD_INFO, &key_length, 1, text, strlen(text));
}

void
vprof_stream_name(struct vprof_stream *stream, unsigned number, enum vprof_kind kind,
                  const char *name)
{
   vprof_stream_put_text(stream, VPROF_RECORD_NAME, (uint64_t[]){number, kind}, 2, name,
                         strlen(name));
}

/* Even a 0, since no record means that it was not counted. */
void
vprof_note_counted(struct vprof_stream *stream, const struct vprof_metrics *counted)
{
   for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++) {
      unsigned counter = vprof_metric_infos[i].counter;

      if (counter)
         vprof_note_count(stream, (struct vprof_count_record){counter, counted->values[i]});
   }
}

uint64_t
vprof_stream_new_id(void)
{
   static atomic_uint serial;
   uint64_t id;

   /* A VM that has just booted may have no entropy yet. */
   if (getrandom(&id, sizeof(id), GRND_NONBLOCK) != sizeof(id)) {
      uint64_t seed = (uint64_t)time(NULL) << 32 ^ (uint64_t)getpid() << 12 ^ serial++;
      id = seed * UINT64_C(0x9e3779b97f4a7c15) ^ vprof_monotonic_ns();
   }
   return id ? id : 1;
}
