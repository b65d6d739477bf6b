/* SPDX-License-Identifier: MIT */

#include "vprof_slow_frame_filter.h"

_Static_assert(VPROF_RECORDED_STATUSES == VPROF_SAMPLE_STATUS_COUNT, "a new status needs a field");

static bool
to_batch(void *data, enum vprof_lane lane, const uint8_t *block, uint32_t size)
{
   struct vprof_slow_frame_filter *filter = data;
   uint8_t *room = vprof_batch_reserve(filter->batch, filter->stream, lane, size);

   if (room)
      memcpy(room, block, size);
   filter->lanes |= 1u << lane;
   return room;
}

void
vprof_slow_frame_filter_init(struct vprof_slow_frame_filter *filter, uint64_t stream)
{
   filter->stream = stream;
   filter->waiting_count = filter->owed = filter->lanes = 0;
   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++)
      vprof_stream_init(&filter->out[lane], lane, to_batch, filter);
}

/* What says something about the whole recording, and not about one frame. */
static bool
is_always_kept(enum vprof_record_type type)
{
   return type == VPROF_RECORD_DROPPED || type == VPROF_RECORD_INFO || type == VPROF_RECORD_NAME ||
          type == VPROF_RECORD_PING || type == VPROF_RECORD_PONG || type == VPROF_RECORD_STUBS ||
          type == VPROF_RECORD_SLOWED || type == VPROF_RECORD_FRAME ||
          type == VPROF_RECORD_FRAME_REST || type == VPROF_RECORD_FRAME_ON ||
          type == VPROF_RECORD_RESTART || type == VPROF_RECORD_COUNT || type == VPROF_RECORD_SLEEP;
}

bool
vprof_slow_frame_filter_needs(enum vprof_record_type type)
{
   return is_always_kept(type) || type == VPROF_RECORD_SAMPLE;
}

/* Has the next step leave the block, if none of the rest is needed or lies past the position. */
static void
drop_block(struct vprof_cursor *in, uint64_t position)
{
   const struct vprof_queued_block *block = in->place;

   if (!block->is_needed && block->position <= position)
      in->decoder.next = in->decoder.end;
}

static void
pass_record(struct vprof_slow_frame_filter *filter, enum vprof_lane lane, bool keep)
{
   const struct vprof_record *record = &filter->in[lane].record;

   if (keep || is_always_kept(record->type))
      vprof_stream_put_decoded(&filter->out[lane], record);
   vprof_cursor_step(&filter->in[lane]);
}

/* Stops on the frame's own record, or at the end. Returns the last position seen. */
static uint64_t
pass_guest(struct vprof_slow_frame_filter *filter, bool keep)
{
   struct vprof_cursor *guest = &filter->in[VPROF_LANE_GUEST];
   uint64_t position = 0;

   for (; !guest->ended; pass_record(filter, VPROF_LANE_GUEST, keep)) {
      if (!keep)
         drop_block(guest, UINT64_MAX);
      position = vprof_max(position, guest->record.position);
      if (guest->record.type == VPROF_RECORD_FRAME)
         break;
   }
   return position;
}

/* Returns a thinned record that counts the samples passed. */
static struct vprof_record
pass_host(struct vprof_slow_frame_filter *filter, uint64_t position, bool keep)
{
   struct vprof_record passed = {.type = VPROF_RECORD_THINNED};

   for (enum vprof_lane lane = VPROF_LANE_HOST; lane < VPROF_TIMED_LANES; lane++) {
      struct vprof_cursor *in = &filter->in[lane];

      for (; !in->ended && in->record.position <= position; pass_record(filter, lane, keep)) {
         if (!keep)
            drop_block(in, position);
         if (in->record.type == VPROF_RECORD_SAMPLE)
            passed.thinned
               .samples[vprof_min(in->record.sample.status, VPROF_RECORDED_STATUSES - 1)]++;
      }
   }
   return passed;
}

static void
store(struct vprof_stream *out, const struct vprof_frame *frame, struct vprof_record record)
{
   vprof_metrics_encode(&frame->metrics, &record);
   vprof_stream_put(out, record.type, out->time_ns, record.fields, VPROF_MAX_FIELDS);
}

/* In front of its record go the metrics that cannot be worked out without its neighbours. */
static void
write_frame(struct vprof_slow_frame_filter *filter, const struct vprof_frame *frame, bool keep)
{
   struct vprof_stream *out = &filter->out[VPROF_LANE_GUEST];
   struct vprof_record passed = pass_host(filter, pass_guest(filter, keep), keep);

   if (!keep)
      store(out, frame, passed);
   store(out, frame,
         (struct vprof_record){.type = VPROF_RECORD_SHARES, .shares.slow = frame->slow});
   store(out, frame, (struct vprof_record){.type = VPROF_RECORD_BETWEEN});
   if (frame->host_ns != VPROF_NONE || frame->gpu_ns != VPROF_NONE)
      store(out, frame, (struct vprof_record){.type = VPROF_RECORD_HOST_SUM});
   pass_record(filter, VPROF_LANE_GUEST, true);
   vprof_stream_break(out);
}

static void
write_waiting(struct vprof_slow_frame_filter *filter, unsigned count, bool keep)
{
   for (unsigned i = 0; i < count; i++)
      write_frame(filter, &filter->waiting[i], keep);
   filter->waiting_count -= count;
   memmove(filter->waiting, filter->waiting + count,
           filter->waiting_count * sizeof(*filter->waiting));
}

void
vprof_slow_frame_filter_add(struct vprof_slow_frame_filter *filter, const struct vprof_frame *frame)
{
   if (frame->slow || filter->owed) {
      write_waiting(filter, filter->waiting_count, true);
      write_frame(filter, frame, true);
      filter->owed = frame->slow ? VPROF_NEIGHBOURS : filter->owed - 1;
   } else {
      filter->waiting[filter->waiting_count++] = *frame;
      write_waiting(filter, filter->waiting_count > VPROF_NEIGHBOURS, false);
   }
}

void
vprof_slow_frame_filter_forget(struct vprof_slow_frame_filter *filter)
{
   write_waiting(filter, filter->waiting_count, false);
}

void
vprof_slow_frame_filter_spill(struct vprof_slow_frame_filter *filter)
{
   write_waiting(filter, filter->waiting_count, true);
   pass_host(filter, pass_guest(filter, true), true);
   filter->owed += !filter->owed;
}

void
vprof_slow_frame_filter_commit(struct vprof_slow_frame_filter *filter, bool last)
{
   if (last) {
      vprof_slow_frame_filter_forget(filter);
      pass_guest(filter, filter->owed);
      pass_host(filter, UINT64_MAX, filter->owed);
   }

   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++) {
      vprof_stream_commit(&filter->out[lane]);
      if (last && filter->lanes & 1u << lane)
         vprof_batch_end_lane(filter->batch, filter->stream, lane);
   }
}
