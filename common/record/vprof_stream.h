/* SPDX-License-Identifier: MIT */

/* Encodes one lane's records into blocks.
 *
 * Appending takes no lock, allocation or system call. A block starts from an
 * origin, so any run of whole blocks decodes on its own, and blocks are what
 * rings carry and chunks hold. A block that its sink refuses is counted and
 * forgotten: the caller never waits.
 */

#ifndef VPROF_STREAM_H
#define VPROF_STREAM_H

#include <stdbool.h>

#include "common/base/vprof_clock.h"
#include "common/format/vprof_decode.h"
#include "common/format/vprof_metrics.h"

/* Past this a block is committed at the next break; the rest is room to get there. */
#define VPROF_BLOCK_TARGET ((size_t)16 * 1024)
#define VPROF_BLOCK_MAX    ((size_t)48 * 1024)

#define VPROF_MAX_VARINT 10
#define VPROF_MAX_RECORD (2 + (3 + VPROF_MAX_FIELDS) * VPROF_MAX_VARINT)

/* Returns false if there is no room for the block. */
typedef bool (*vprof_sink)(void *data, enum vprof_lane lane, const uint8_t *block, uint32_t size);

struct vprof_stream {
   uint64_t position; /* of the next record; the caller sets it */
   uint64_t time_ns;
   uint64_t base_time_ns;
   uint64_t base_position;
   uint32_t size;
   uint32_t records;
   uint64_t dropped;  /* not yet told to the reader */
   bool lost_context; /* set on a drop; the caller restates what records refer to, and clears it */
   enum vprof_lane lane;
   vprof_sink sink;
   void *sink_data;
   uint8_t block[VPROF_BLOCK_MAX];
};

void vprof_stream_init(struct vprof_stream *stream, enum vprof_lane lane, vprof_sink sink,
                       void *sink_data);
void vprof_stream_commit(struct vprof_stream *stream);

static inline bool
vprof_stream_is_due(const struct vprof_stream *stream)
{
   return stream->size >= VPROF_BLOCK_TARGET;
}

/* Marks a place where the block may end without parting records that belong together. */
static inline void
vprof_stream_break(struct vprof_stream *stream)
{
   if (vprof_stream_is_due(stream))
      vprof_stream_commit(stream);
}

/* May write one byte more than it uses. */
static inline uint8_t *
vprof_put_varint(uint8_t *out, uint64_t value)
{
   /* Without a branch, since a draw's times fall on either side of 128 ns at random. */
   if (__builtin_expect(value < 0x4000, 1)) {
      unsigned more = value >= 0x80;

      out[0] = (uint8_t)(value | more << 7);
      out[1] = (uint8_t)(value >> 7);
      return out + 1 + more;
   }

   for (; value >= 0x80; value >>= 7)
      *out++ = (uint8_t)(value | 0x80);
   *out++ = (uint8_t)value;
   return out;
}

static inline uint64_t
vprof_zigzag(uint64_t difference)
{
   return difference << 1 ^ (0 - (difference >> 63));
}

/* Unrolled, so that the fields stay in registers, and those known to be 0 cost nothing. */
static inline __attribute__((always_inline)) void
vprof_stream_put(struct vprof_stream *stream, enum vprof_record_type type, uint64_t time_ns,
                 const uint64_t *fields, unsigned count)
{
   if (stream->size > VPROF_BLOCK_MAX - VPROF_MAX_RECORD)
      vprof_stream_commit(stream);

   unsigned used = 0;
#pragma GCC unroll 16
   for (unsigned i = 0; i < count; i++)
      used = fields[i] ? i + 1 : used;

   uint64_t time_step = vprof_zigzag(time_ns - stream->base_time_ns);
   uint64_t position_step = vprof_zigzag(stream->position - stream->base_position);
   stream->time_ns = stream->base_time_ns = time_ns;
   stream->base_position = stream->position;
   stream->records++;

   uint8_t *out = stream->block + stream->size;
   *out++ = (uint8_t)type;
   *out++ = (uint8_t)used;
   out = vprof_put_varint(out, time_step);
   out = vprof_put_varint(out, position_step);
#pragma GCC unroll 16
   for (unsigned i = 0; i < count; i++) {
      if (i == used)
         break;
      out = vprof_put_varint(out, fields[i]);
   }
   stream->size = (uint32_t)(out - stream->block);
}

/* Encodes a record that decodes on its own, up to its text. Returns where that goes. */
uint8_t *vprof_put_lone_record(uint8_t out[VPROF_MAX_RECORD], enum vprof_record_type type,
                               const uint64_t *fields, unsigned count, size_t text_length);

/* The text is cut at VPROF_MAX_TEXT. */
void vprof_stream_put_text(struct vprof_stream *stream, enum vprof_record_type type,
                           const uint64_t *fields, unsigned count, const char *text, size_t length);

/* Copies one, with its own time and position. */
void vprof_stream_put_decoded(struct vprof_stream *stream, const struct vprof_record *record);

#define VPROF_FIELD_COUNT(name) (sizeof(struct vprof_##name##_record) / sizeof(uint64_t))
#define VPROF_FIELDS(name)                      \
   union {                                      \
      struct vprof_##name##_record record;      \
      uint64_t fields[VPROF_FIELD_COUNT(name)]; \
   }

/* vprof_put_call(stream, time, record), and so on for each timed record. */
#define X(NAME, name, number, clock, ...)                                                        \
   static inline __attribute__((always_inline)) void vprof_put_##name(                           \
      struct vprof_stream *stream, vprof_##clock##_time at, struct vprof_##name##_record record) \
   {                                                                                             \
      VPROF_FIELDS(name) as = {record};                                                          \
      vprof_stream_put(stream, VPROF_RECORD_##NAME, at.ns, as.fields, VPROF_FIELD_COUNT(name));  \
   }
VPROF_TIMED_RECORDS(X)
#undef X

/* vprof_note_group(stream, record), and so on for the others. */
#define X(NAME, name, number, ...)                                              \
   static inline void vprof_note_##name(struct vprof_stream *stream,            \
                                        struct vprof_##name##_record record)    \
   {                                                                            \
      VPROF_FIELDS(name) as = {record};                                         \
      vprof_stream_put(stream, VPROF_RECORD_##NAME, stream->time_ns, as.fields, \
                       VPROF_FIELD_COUNT(name));                                \
   }
VPROF_NOTE_RECORDS(X)
#undef X

/* States a fact about the context, such as its renderer. */
void vprof_stream_info(struct vprof_stream *stream, const char *key, const char *format, ...)
   __attribute__((format(printf, 3, 4)));
/* Names a guest function or a host command. */
void vprof_stream_name(struct vprof_stream *stream, unsigned number, enum vprof_kind kind,
                       const char *name);

/* Writes each metric that has a counter's number, for the frame whose record comes next. */
void vprof_note_counted(struct vprof_stream *stream, const struct vprof_metrics *counted);

/* A stream id that no other context has, and never 0. */
uint64_t vprof_stream_new_id(void);

#endif
