/* SPDX-License-Identifier: MIT */

#include "vprof_sinks.h"

#include "common/record/vprof_writer.h"
#include "vprof_context_registry.h"
#include "vprof_host_clock.h"
#include "vprof_recorder.h"

/* Looked up each time, since the guest may free or replace it at will. */
bool
vprof_sinks_find_ring(const struct vprof_recorder *recorder, struct vprof_ring *ring)
{
   return recorder->ring_handle && recorder->renderer->find_ring(recorder, ring);
}

static bool
send_to_guest(void *data, enum vprof_lane lane, const uint8_t *block, uint32_t size)
{
   struct vprof_recorder *recorder = data;
   struct vprof_ring ring;

   if (!vprof_sinks_find_ring(recorder, &ring))
      return true;
   vprof_ring_set_clock(&ring, (uint32_t)(vprof_host_now().ns / VPROF_MS));
   return vprof_ring_push(&ring, &recorder->ring_head, lane, block, size);
}

static bool
send_to_file(void *data, enum vprof_lane lane, const uint8_t *block, uint32_t size)
{
   struct vprof_recorder *recorder = data;

   return !recorder->file || !vprof_writer_is_open(recorder->writer) ||
          vprof_producer_sink(recorder->file, lane, block, size);
}

static bool
send_to_capture(void *data, enum vprof_lane lane, const uint8_t *block, uint32_t size)
{
   struct vprof_recorder *recorder = data;

   return !recorder->entry || vprof_registry_deliver(recorder->entry, lane, block, size);
}

static const vprof_sink senders[VPROF_SINK_COUNT] = {
   [VPROF_SINK_GUEST] = send_to_guest,
   [VPROF_SINK_FILE] = send_to_file,
   [VPROF_SINK_CAPTURE] = send_to_capture,
};

bool
vprof_sinks_send(struct vprof_recorder *recorder, enum vprof_lane lane, const uint8_t *block,
                 uint32_t size)
{
   bool taken = true;

   for (enum vprof_sink_kind sink = 0; sink < VPROF_SINK_COUNT; sink++)
      taken &= senders[sink](recorder, lane, block, size);
   return taken;
}

/* Returns false if there is a loss, and no room to tell of it. */
static bool
tell_loss(struct vprof_recorder *recorder, enum vprof_sink_kind sink, enum vprof_lane lane)
{
   static struct vprof_stream note;
   struct vprof_loss *loss = &recorder->sinks.losses[sink][lane];

   if (!loss->records)
      return true;

   vprof_stream_init(&note, lane, senders[sink], recorder);
   note.time_ns = loss->time_ns;
   note.position = loss->position;
   vprof_note_dropped(&note, (struct vprof_dropped_record){loss->records});
   vprof_stream_commit(&note);
   loss->records = note.dropped ? loss->records : 0;
   return !loss->records;
}

static bool
deliver(void *data, enum vprof_lane lane, const uint8_t *block, uint32_t size)
{
   struct vprof_recorder *recorder = data;
   const struct vprof_stream *stream =
      lane == VPROF_LANE_GPU ? &recorder->samples : &recorder->commands;

   if (recorder->entry)
      vprof_registry_meter(recorder->entry, block, size);

   for (enum vprof_sink_kind sink = 0; sink < VPROF_SINK_COUNT; sink++) {
      struct vprof_loss *loss = &recorder->sinks.losses[sink][lane];

      if (recorder->sinks.addressed & 1u << sink &&
          !(tell_loss(recorder, sink, lane) && senders[sink](recorder, lane, block, size)))
         *loss =
            (struct vprof_loss){loss->records + stream->records, stream->time_ns, stream->position};
   }
   return true;
}

void
vprof_sinks_init(struct vprof_recorder *recorder)
{
   recorder->sinks = (struct vprof_sinks){.addressed = VPROF_ALL_SINKS};
   vprof_stream_init(&recorder->commands, VPROF_LANE_HOST, deliver, recorder);
   vprof_stream_init(&recorder->samples, VPROF_LANE_GPU, deliver, recorder);
}

void
vprof_sinks_address(struct vprof_recorder *recorder, uint32_t sinks)
{
   vprof_stream_commit(&recorder->commands);
   recorder->sinks.addressed = sinks;
}

void
vprof_sinks_flush(struct vprof_recorder *recorder)
{
   vprof_stream_commit(&recorder->commands);
   vprof_stream_commit(&recorder->samples);
   for (enum vprof_sink_kind sink = 0; sink < VPROF_SINK_COUNT; sink++) {
      tell_loss(recorder, sink, VPROF_LANE_HOST);
      tell_loss(recorder, sink, VPROF_LANE_GPU);
   }
}
