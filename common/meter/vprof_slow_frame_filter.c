/* SPDX-License-Identifier: MIT */

#include "vprof_slow_frame_filter.h"

_Static_assert(VPROF_RECORDED_STATUSES == VPROF_SAMPLE_STATUS_COUNT, "a new status needs a field");

static bool
to_batch(void *data, enum vprof_lane lane, const uint8_t *block, uint32_t size)
{
   struct vprof_slow_frame_filter *thinner = data;
   uint8_t *room = vprof_batch_reserve(thinner->batch, thinner->stream, lane, size);

   if (room)
      memcpy(room, block, size);
   thinner->lanes |= 1u << lane;
   return room;
}

void
vprof_slow_frame_filter_init(struct vprof_slow_frame_filter *thinner, uint64_t stream)
{
   thinner->stream = stream;
   thinner->waiting_count = thinner->owed = thinner->lanes = 0;
   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++)
      vprof_stream_init(&thinner->out[lane], lane, to_batch, thinner);
}

/* What says something about the whole recording, and not about one frame. */
static bool
is_always_kept(enum vprof_record_type type)
{
   return type == VPROF_RECORD_DROPPED || type == VPROF_RECORD_INFO || type == VPROF_RECORD_NAME ||
          type == VPROF_RECORD_PING || type == VPROF_RECORD_PONG || type == VPROF_RECORD_STUBS ||
          type == VPROF_RECORD_SLOWED || type == VPROF_RECORD_FRAME ||
          type == VPROF_RECORD_FRAME_REST || type == VPROF_RECORD_FRAME_ON ||
          type == VPROF_RECORD_RESTART;
}

static void
pass_record(struct vprof_slow_frame_filter *thinner, enum vprof_lane lane, bool keep)
{
   const struct vprof_record *record = &thinner->in[lane].record;
   struct vprof_stream *out = &thinner->out[lane];

   if (keep || is_always_kept(record->type)) {
      out->position = record->position;
      out->time_ns = record->time_ns;
      if (record->text_length)
         vprof_stream_put_text(out, record->type, record->fields, VPROF_MAX_FIELDS, record->text,
                               record->text_length);
      else
         vprof_stream_put(out, record->type, record->time_ns, record->fields, VPROF_MAX_FIELDS);
   }
   vprof_cursor_step(&thinner->in[lane]);
}

/* Stops on the frame's own record, or at the end. Returns the last position seen. */
static uint64_t
pass_guest(struct vprof_slow_frame_filter *thinner, bool keep)
{
   const struct vprof_cursor *guest = &thinner->in[VPROF_LANE_GUEST];
   uint64_t position = 0;

   for (; !guest->ended; pass_record(thinner, VPROF_LANE_GUEST, keep)) {
      position = vprof_max(position, guest->record.position);
      if (guest->record.type == VPROF_RECORD_FRAME)
         break;
   }
   return position;
}

static struct vprof_thinned_record
pass_host(struct vprof_slow_frame_filter *thinner, uint64_t position, bool keep)
{
   struct vprof_thinned_record passed = {0};

   for (enum vprof_lane lane = VPROF_LANE_HOST; lane < VPROF_TIMED_LANES; lane++) {
      const struct vprof_cursor *in = &thinner->in[lane];

      for (; !in->ended && in->record.position <= position; pass_record(thinner, lane, keep)) {
         if (in->record.type == VPROF_RECORD_SAMPLE)
            passed.samples[vprof_min(in->record.sample.status, VPROF_RECORDED_STATUSES - 1)]++;
      }
   }
   return passed;
}

static void
write_frame(struct vprof_slow_frame_filter *thinner, const struct vprof_frame_metrics *frame,
            bool keep, bool slow)
{
   struct vprof_stream *out = &thinner->out[VPROF_LANE_GUEST];
   struct vprof_thinned_record passed = pass_host(thinner, pass_guest(thinner, keep), keep);

   passed.calls = frame->calls;
   if (!keep)
      vprof_note_thinned(out, passed);
   vprof_frame_metrics_write(frame, slow, out);
   pass_record(thinner, VPROF_LANE_GUEST, true);
   vprof_stream_break(out);
}

static void
write_waiting(struct vprof_slow_frame_filter *thinner, unsigned count, bool keep)
{
   for (unsigned i = 0; i < count; i++)
      write_frame(thinner, &thinner->waiting[i], keep, false);
   thinner->waiting_count -= count;
   memmove(thinner->waiting, thinner->waiting + count,
           thinner->waiting_count * sizeof(*thinner->waiting));
}

void
vprof_slow_frame_filter_add(struct vprof_slow_frame_filter *thinner,
                            const struct vprof_frame_metrics *frame, bool slow)
{
   if (slow || thinner->owed) {
      write_waiting(thinner, thinner->waiting_count, true);
      write_frame(thinner, frame, true, slow);
      thinner->owed = slow ? VPROF_NEIGHBOURS : thinner->owed - 1;
   } else {
      thinner->waiting[thinner->waiting_count++] = *frame;
      write_waiting(thinner, thinner->waiting_count > VPROF_NEIGHBOURS, false);
   }
}

void
vprof_slow_frame_filter_forget(struct vprof_slow_frame_filter *thinner)
{
   write_waiting(thinner, thinner->waiting_count, false);
}

void
vprof_slow_frame_filter_spill(struct vprof_slow_frame_filter *thinner)
{
   write_waiting(thinner, thinner->waiting_count, true);
   pass_host(thinner, pass_guest(thinner, true), true);
   thinner->owed += !thinner->owed;
}

void
vprof_slow_frame_filter_commit(struct vprof_slow_frame_filter *thinner, bool last)
{
   if (last) {
      vprof_slow_frame_filter_forget(thinner);
      pass_guest(thinner, thinner->owed);
      pass_host(thinner, UINT64_MAX, thinner->owed);
   }

   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++) {
      vprof_stream_commit(&thinner->out[lane]);
      if (last && thinner->lanes & 1u << lane)
         vprof_batch_end_lane(thinner->batch, thinner->stream, lane);
   }
}
