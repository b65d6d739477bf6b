/* SPDX-License-Identifier: MIT */

/* Decodes what vprof_stream encodes. The bytes may come from anywhere. */

#ifndef VPROF_DECODE_H
#define VPROF_DECODE_H

#include <stdbool.h>
#include <string.h>

#include "vprof_records.h"

struct vprof_record {
   enum vprof_record_type type; /* may be one that this version does not know */
   uint64_t time_ns;            /* on the clock of the lane's side */
   uint64_t position;
   const char *text; /* points into the input, and has no terminator */
   size_t text_length;
   union {
      uint64_t fields[VPROF_MAX_FIELDS];
#define X(NAME, name, ...) struct vprof_##name##_record name;
      VPROF_TIMED_RECORDS(X)
      VPROF_NOTE_RECORDS(X)
#undef X
   };
};

struct vprof_decoder {
   const uint8_t *next;
   const uint8_t *end;
   uint64_t time_ns;
   uint64_t position;
   bool malformed;
};

static inline struct vprof_decoder
vprof_decoder_for(const uint8_t *bytes, size_t size)
{
   return (struct vprof_decoder){.next = bytes, .end = bytes + size};
}

static inline uint64_t
vprof_decode_varint(struct vprof_decoder *decoder)
{
   uint64_t value = 0;

   if (__builtin_expect(decoder->end - decoder->next >= 2, 1)) {
      if (decoder->next[0] < 0x80)
         return *decoder->next++;
      if (decoder->next[1] < 0x80) {
         decoder->next += 2;
         return (uint64_t)(decoder->next[-2] & 0x7f) | (uint64_t)decoder->next[-1] << 7;
      }
   }
   for (unsigned shift = 0; shift < 64 && decoder->next < decoder->end; shift += 7) {
      uint8_t byte = *decoder->next++;
      value |= (uint64_t)(byte & 0x7f) << shift;
      if (byte < 0x80)
         return value;
   }
   decoder->malformed = true;
   return 0;
}

static inline uint64_t
vprof_decode_step(struct vprof_decoder *decoder)
{
   uint64_t zigzag = vprof_decode_varint(decoder);

   return zigzag >> 1 ^ (0 - (zigzag & 1));
}

/* Returns false at the end of the input, or with `malformed` set at a broken record. */
static inline bool
vprof_decode(struct vprof_decoder *from, struct vprof_record *record)
{
   /* A local copy stays in registers: stores to the record could alias the original. */
   struct vprof_decoder decoder = *from;

   while (decoder.next < decoder.end && *decoder.next == VPROF_RECORD_ORIGIN) {
      decoder.next++;
      decoder.time_ns = decoder.position = 0;
   }
   if (decoder.end - decoder.next < 2) {
      from->malformed = decoder.next != decoder.end;
      return false;
   }

   record->type = (enum vprof_record_type)decoder.next[0];
   unsigned shape = decoder.next[1];
   decoder.next += 2;
   record->time_ns = decoder.time_ns += vprof_decode_step(&decoder);
   record->position = decoder.position += vprof_decode_step(&decoder);

   for (unsigned i = 0; i < VPROF_MAX_FIELDS; i += 4)
      memset(&record->fields[i], 0, 4 * sizeof(uint64_t));
   for (unsigned i = 0; i < (shape & VPROF_SHAPE_FIELDS); i++) {
      uint64_t value = vprof_decode_varint(&decoder);
      if (i < VPROF_MAX_FIELDS)
         record->fields[i] = value;
   }

   uint64_t length = shape & VPROF_SHAPE_TEXT ? vprof_decode_varint(&decoder) : 0;
   if (length > (uint64_t)(decoder.end - decoder.next)) {
      decoder.malformed = true;
      length = 0;
   }
   record->text = (const char *)decoder.next;
   record->text_length = (size_t)length;
   decoder.next += length;

   *from = decoder;
   return !decoder.malformed;
}

#endif
