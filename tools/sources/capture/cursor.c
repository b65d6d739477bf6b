/* SPDX-License-Identifier: MIT */

#include "cursor.h"

struct place {
   const struct vprof_lane_index *lane;
   unsigned next_chunk;
   GByteArray *bytes;
   struct vprof_recent_chunks *recent;
};

void
vprof_recent_chunks_finish(struct vprof_recent_chunks *recent)
{
   for (unsigned i = 0; i < G_N_ELEMENTS(recent->of); i++)
      g_clear_pointer(&recent->of[i].bytes, g_byte_array_unref);
}

static bool
load(struct place *at, const struct vprof_chunk_place *place)
{
   struct vprof_recent_chunks *recent = at->recent;

   if (!recent)
      return vprof_chunk_load(at->lane->file, place, at->bytes);

   g_byte_array_unref(at->bytes);
   for (unsigned i = 0; i < G_N_ELEMENTS(recent->of); i++) {
      if (recent->of[i].place == place) {
         at->bytes = g_byte_array_ref(recent->of[i].bytes);
         return true;
      }
   }
   at->bytes = g_byte_array_new();
   if (!vprof_chunk_load(at->lane->file, place, at->bytes))
      return false;

   unsigned oldest = recent->next++ % G_N_ELEMENTS(recent->of);
   g_clear_pointer(&recent->of[oldest].bytes, g_byte_array_unref);
   recent->of[oldest].place = place;
   recent->of[oldest].bytes = g_byte_array_ref(at->bytes);
   return true;
}

/* Returns false at the end of the lane. */
static bool
load_next(struct vprof_cursor *cursor, bool *damaged)
{
   struct place *at = cursor->place;
   const struct vprof_lane_index *lane = at->lane;

   while (lane->file && at->next_chunk < lane->chunks->len) {
      const struct vprof_chunk_place *place =
         &g_array_index(lane->chunks, struct vprof_chunk_place, at->next_chunk++);

      if (load(at, place) && at->bytes->len) {
         cursor->decoder = vprof_decoder_for(at->bytes->data, at->bytes->len);
         return true;
      }
      *damaged = true;
   }
   cursor->decoder = (struct vprof_decoder){0};
   return false;
}

static void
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

static void
release(void *place)
{
   g_byte_array_unref(((struct place *)place)->bytes);
   g_free(place);
}

void
vprof_capture_read(const struct vprof_recorded_context *context, enum vprof_lane lane,
                   struct vprof_cursor *cursor)
{
   vprof_lane_read(&((const struct vprof_lanes *)context->data)->of[lane], cursor);
}

void
vprof_lane_read(const struct vprof_lane_index *lane, struct vprof_cursor *cursor)
{
   vprof_lane_read_from(lane, 0, NULL, cursor);
}

void
vprof_lane_read_from(const struct vprof_lane_index *lane, unsigned chunk,
                     struct vprof_recent_chunks *recent, struct vprof_cursor *cursor)
{
   struct place *at = g_new(struct place, 1);

   *at = (struct place){lane, chunk, g_byte_array_new(), recent};
   *cursor =
      (struct vprof_cursor){.leave_piece = step_to_next_chunk, .release = release, .place = at};
   step_to_next_chunk(cursor);
}
