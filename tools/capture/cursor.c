/* SPDX-License-Identifier: MIT */

#include "cursor.h"

/* Returns false at the end of the lane. */
static bool
load_next(struct vprof_cursor *cursor, bool *damaged)
{
   const struct vprof_lane_index *lane = cursor->lane;

   while (lane->file && cursor->next_chunk < lane->chunks->len) {
      const struct vprof_chunk_place *place =
         &g_array_index(lane->chunks, struct vprof_chunk_place, cursor->next_chunk++);

      if (vprof_chunk_load(lane->file, place, cursor->bytes) && cursor->bytes->len) {
         cursor->decoder = vprof_decoder_for(cursor->bytes->data, cursor->bytes->len);
         return true;
      }
      *damaged = true;
   }
   cursor->decoder = (struct vprof_decoder){0};
   return false;
}

static G_GNUC_NO_INLINE void
step_to_next_chunk(struct vprof_cursor *cursor)
{
   bool damaged = cursor->decoder.malformed;

   while (load_next(cursor, &damaged)) {
      struct vprof_decoder ahead = cursor->decoder;

      if (!vprof_decode(&ahead, &cursor->record)) {
         damaged |= ahead.malformed;
         continue;
      }
      if (!damaged)
         cursor->decoder = ahead;
      else
         cursor->record = (struct vprof_record){
            VPROF_RECORD_DROPPED, cursor->record.time_ns, cursor->record.position, NULL, 0, {{0}}};
      return;
   }

   if (damaged)
      cursor->record = (struct vprof_record){
         VPROF_RECORD_DROPPED, cursor->record.time_ns, UINT64_MAX, NULL, 0, {{0}}};
   cursor->ended = !damaged;
}

void
vprof_cursor_step(struct vprof_cursor *cursor)
{
   if (G_UNLIKELY(!vprof_decode(&cursor->decoder, &cursor->record)))
      step_to_next_chunk(cursor);
}

void
vprof_cursor_init(struct vprof_cursor *cursor, const struct vprof_lanes *lanes,
                  enum vprof_lane lane)
{
   *cursor = (struct vprof_cursor){.lane = &lanes->of[lane], .bytes = g_byte_array_new()};
   step_to_next_chunk(cursor);
}

void
vprof_cursor_finish(struct vprof_cursor *cursor)
{
   g_byte_array_unref(cursor->bytes);
}

const char *
vprof_intern(const char *text, size_t length)
{
   g_autofree char *valid = g_utf8_make_valid(text, (gssize)length);

   return g_intern_string(valid);
}
