/* SPDX-License-Identifier: MIT */

#include "packed.h"

#include <zlib.h>

#include "common/base/vprof_value.h"
#include "common/record/vprof_stream.h"

static uint64_t
place_of(struct vprof_texts *texts, const char *text)
{
   if (!text)
      return VPROF_NONE;

   size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(texts->places, text));
   if (!place) {
      json_array_append_new(texts->list, vprof_json_text(text));
      place = json_array_size(texts->list);
      g_hash_table_insert(texts->places, (char *)text, GSIZE_TO_POINTER(place));
   }
   return place - 1;
}

void
vprof_packed_add(struct vprof_packed *packed, const void *row)
{
   for (unsigned i = 0; packed->columns[i].name; i++) {
      const void *cell = G_STRUCT_MEMBER_P(row, packed->columns[i].offset);
      uint64_t value = packed->columns[i].type == VPROF_CELL_TEXT
                          ? place_of(packed->texts, *(const char *const *)cell)
                          : *(const uint64_t *)cell;
      uint8_t bytes[VPROF_MAX_VARINT];
      const uint8_t *end = vprof_put_varint(bytes, vprof_zigzag(value - packed->last[i]));

      if (!packed->bytes[i])
         packed->bytes[i] = g_byte_array_new();
      g_byte_array_append(packed->bytes[i], bytes, (unsigned)(end - bytes));
      packed->last[i] = value;
   }
   packed->rows++;
}

json_t *
vprof_packed_end(struct vprof_packed *packed)
{
   json_t *columns = json_object();

   for (unsigned i = 0; packed->columns[i].name && packed->rows; i++) {
      g_autoptr(GByteArray) bytes = g_steal_pointer(&packed->bytes[i]);
      uLongf size = compressBound(bytes->len);
      uint8_t *deflated = g_malloc(size);

      compress2(deflated, &size, bytes->data, bytes->len, Z_BEST_SPEED + 2);
      g_autofree char *text = g_base64_encode(deflated, size);
      json_object_set_new(columns, packed->columns[i].name, json_string_nocheck(text));
      g_free(deflated);
   }
   return json_pack("{sIso}", "rows", (json_int_t)packed->rows, "columns", columns);
}
