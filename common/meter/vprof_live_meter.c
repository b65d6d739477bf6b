/* SPDX-License-Identifier: MIT */

#include "vprof_live_meter.h"

#include <stdio.h>
#include <stdlib.h>

#include "vprof_block_queue.h"
#include "vprof_meter.h"
#include "vprof_slow_frame_filter.h"

#define MAX_HELD_BYTES ((size_t)64 << 20)
/* A frame with more of the guest's records, about a million calls, is not waited for. */
#define MAX_FRAME_BYTES ((size_t)8 << 20)
/* A host that is this far behind, in both ways, is not waited for. */
#define PATIENCE_NS     (2 * VPROF_S)
#define PATIENCE_FRAMES 8

#define PINGS 64
#define PONGS 256

struct feed {
   struct vprof_tap tap;
   struct vprof_live_meter_plan plan;
   struct vprof_block_queue held[VPROF_TIMED_LANES];

   /* Of all that has come. */
   uint64_t reach[VPROF_TIMED_LANES];
   uint64_t frames_held;
   size_t unframed_bytes; /* of the guest's, since its last frame */
   uint64_t newest_ns;
   struct vprof_ping pings[PINGS];
   uint64_t ping_numbers[PINGS];
   unsigned ping_count;
   struct {
      uint64_t number;
      vprof_host_time at;
   } pongs[PONGS];
   struct vprof_clock_fit clock;

   /* Of what has been metered. */
   bool started;
   bool slowed;
   struct vprof_cursor guest;
   struct vprof_meter meter;
   struct vprof_live_stats_program *program;
   char labels[VPROF_STRING_SLOTS][VPROF_LIVE_STATS_LABEL];
   struct vprof_slow_frame_filter *thinner; /* or NULL */
};

static void
add_ping(struct feed *feed, const struct vprof_record *record)
{
   if (feed->ping_count == PINGS) {
      feed->ping_count--;
      memmove(feed->pings, feed->pings + 1, feed->ping_count * sizeof(*feed->pings));
      memmove(feed->ping_numbers, feed->ping_numbers + 1, feed->ping_count * sizeof(uint64_t));
   }
   feed->pings[feed->ping_count] =
      (struct vprof_ping){{record->time_ns}, record->ping.duration_ns, {0}};
   feed->ping_numbers[feed->ping_count++] = record->ping.number;
}

static void
scout(struct feed *feed, enum vprof_lane lane, struct vprof_block_queue_block *block)
{
   struct vprof_decoder decoder = vprof_decoder_for(block->bytes, block->size);
   struct vprof_record record;

   while (vprof_decode(&decoder, &record)) {
      if (lane != VPROF_LANE_GPU || record.type == VPROF_RECORD_SETTLED)
         feed->reach[lane] = vprof_max(feed->reach[lane], record.position);

      if (lane == VPROF_LANE_HOST && record.type == VPROF_RECORD_PONG) {
         feed->pongs[record.pong.number % PONGS].number = record.pong.number;
         feed->pongs[record.pong.number % PONGS].at.ns = record.time_ns;
      } else if (lane == VPROF_LANE_GUEST && record.type == VPROF_RECORD_PING) {
         add_ping(feed, &record);
      } else if (lane == VPROF_LANE_GUEST && record.type == VPROF_RECORD_FRAME) {
         block->ends_frame = true;
         block->position = record.position;
         block->time_ns = feed->newest_ns = record.time_ns;
         feed->frames_held++;
         feed->unframed_bytes = 0;
      }
   }
}

static void
take(struct vprof_tap *tap, const struct vprof_ring *ring, const struct vprof_ring_block *from)
{
   struct feed *feed = (struct feed *)tap;
   struct vprof_block_queue_block *block =
      vprof_block_queue_add(&feed->held[from->lane], from->size);

   if (block) {
      vprof_ring_copy(ring, from, block->bytes);
      feed->unframed_bytes += from->lane == VPROF_LANE_GUEST ? from->size : 0;
      scout(feed, from->lane, block);
   }
}

static void
fit_clock(struct feed *feed)
{
   struct vprof_ping answered[PINGS];
   size_t count = 0;

   for (unsigned i = 0; i < feed->ping_count; i++) {
      uint64_t number = feed->ping_numbers[i];

      if (feed->pongs[number % PONGS].number == number)
         feed->pings[i].answered = feed->pongs[number % PONGS].at;
      if (feed->pings[i].answered.ns)
         answered[count++] = feed->pings[i];
   }
   for (size_t first = 0, length; first < count; first += length) {
      length = vprof_clock_stretch(answered + first, count - first);
      feed->clock = vprof_clock_fit(answered + first, length);
   }
}

static void
read_call(struct feed *feed, const struct vprof_record *record)
{
   enum vprof_kind kind = feed->plan.kind_of(record->call.function);
   struct vprof_live_stats_program *program = feed->program;
   struct vprof_joined joined;

   vprof_meter_call(&feed->meter, record, kind, &joined);
   if (program && (kind == VPROF_KIND_DRAW || kind == VPROF_KIND_DISPATCH)) {
      program->draws += 1 + record->call.extra_draws;
      program->guest_ns +=
         vprof_minus(record->call.duration_ns, record->call.wait_ns + record->call.blocked_ns);
      program->host_ns += vprof_host_cost_cpu_ns(&joined.cost);
      program->gpu_ns += joined.gpu_ns;
   }
}

static void
read_frame(struct feed *feed, const struct vprof_record *record)
{
   struct vprof_frame_metrics frame;

   vprof_meter_frame(&feed->meter, record, &frame);
   vprof_live_stats_add(feed->plan.board, &frame);

   /* Where the guest runs ahead, a frame that is long on the GPU is short in the guest. */
   uint64_t cost_ns =
      vprof_max(frame.budget.frame_ns, frame.gpu_ns == VPROF_NONE ? 0 : frame.gpu_ns);
   if (feed->thinner)
      vprof_slow_frame_filter_add(feed->thinner, &frame,
                                  frame.number && !feed->slowed && cost_ns > feed->plan.slow_ns);
   feed->slowed = false;
}

static void
read_name(struct feed *feed, const struct vprof_record *record)
{
   if (record->type == VPROF_RECORD_STRING && record->string.slot < VPROF_STRING_SLOTS) {
      snprintf(feed->labels[record->string.slot], VPROF_LIVE_STATS_LABEL, "%.*s",
               (int)record->text_length, record->text);
   } else if (record->type == VPROF_RECORD_PROGRAM) {
      feed->program =
         vprof_live_stats_program(feed->plan.board, record->program.name, record->program.hash);
      memcpy(feed->program->label, feed->labels[record->program.label % VPROF_STRING_SLOTS],
             VPROF_LIVE_STATS_LABEL);
   }
}

static void
read_record(struct feed *feed, const struct vprof_record *record)
{
   if (!feed->started) {
      feed->started = record->type == VPROF_RECORD_RESUME;
      if (feed->started) {
         vprof_timeline_take_outside(&feed->meter.timeline, (vprof_guest_time){record->time_ns},
                                     &(struct vprof_host_cost){0});
         vprof_meter_skip(&feed->meter, record->position);
      }
      return;
   }

   switch (record->type) {
   case VPROF_RECORD_CALL:
      read_call(feed, record);
      break;
   case VPROF_RECORD_WAIT:
      vprof_meter_wait(&feed->meter, record);
      break;
   case VPROF_RECORD_SUBMIT:
      vprof_meter_submit(&feed->meter, record);
      break;
   case VPROF_RECORD_FRAME:
      read_frame(feed, record);
      break;
   case VPROF_RECORD_FRAME_REST:
      feed->meter.rest = record->frame_rest;
      break;
   case VPROF_RECORD_DROPPED:
      vprof_meter_skip(&feed->meter, record->position);
      feed->meter.frame_joined.lost = true;
      break;
   case VPROF_RECORD_SLOWED:
      feed->slowed = true;
      break;
   default:
      read_name(feed, record);
   }
}

/* Reads to the end of a frame, or of what there is. */
static void
meter_frame(struct feed *feed)
{
   bool whole = false;

   pthread_mutex_lock(&feed->plan.board->sums_lock);
   feed->plan.board->timing = feed->plan.timing;
   for (; !feed->guest.ended && !whole; vprof_cursor_step(&feed->guest)) {
      whole = feed->guest.record.type == VPROF_RECORD_FRAME;
      read_record(feed, &feed->guest.record);
   }
   pthread_mutex_unlock(&feed->plan.board->sums_lock);
   feed->frames_held -= whole;
}

/* The host's work outside the stream, as to present the frame, comes before its next submit. */
static bool
next_frame_is_due(const struct feed *feed)
{
   const struct vprof_block_queue_block *block = feed->guest.place;

   while (!block->ends_frame)
      block = block->next;

   bool answered =
      feed->reach[VPROF_LANE_HOST] > block->position &&
      (feed->plan.timing == VPROF_TIMING_OFF || feed->reach[VPROF_LANE_GPU] + 1 >= block->position);
   return answered || !feed->plan.has_host ||
          (feed->frames_held > PATIENCE_FRAMES && feed->newest_ns - block->time_ns > PATIENCE_NS);
}

/* Returns how many there are. */
static unsigned
list_cursors(struct feed *feed, enum vprof_lane lane, struct vprof_cursor *cursors[3])
{
   struct vprof_meter *meter = &feed->meter;
   unsigned count = 0;

   if (lane == VPROF_LANE_GUEST) {
      cursors[count++] = &feed->guest;
   } else {
      cursors[count++] = lane == VPROF_LANE_HOST ? &meter->join.host : &meter->join.gpu;
      cursors[count++] = lane == VPROF_LANE_HOST ? &meter->timeline.host : &meter->timeline.gpu;
   }
   if (feed->thinner)
      cursors[count++] = &feed->thinner->in[lane];
   return count;
}

/* Returns true if too much is still held. */
static bool
release(struct feed *feed)
{
   struct vprof_cursor *cursors[3];
   size_t bytes = 0;

   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++) {
      vprof_block_queue_release(&feed->held[lane], cursors, list_cursors(feed, lane, cursors));
      bytes += feed->held[lane].bytes;
   }
   return bytes > MAX_HELD_BYTES;
}

/* Meters all that there is, without waiting for the host or for the frame's end. */
static void
spill(struct feed *feed)
{
   struct vprof_meter *meter = &feed->meter;

   while (!feed->guest.ended)
      meter_frame(feed);
   if (feed->thinner)
      vprof_slow_frame_filter_spill(feed->thinner);
   meter->timeline.host = meter->join.host;
   meter->timeline.gpu = meter->join.gpu;
}

static void
make_room(struct feed *feed)
{
   if (feed->thinner)
      vprof_slow_frame_filter_forget(feed->thinner);
   if (release(feed))
      spill(feed);
   if (!release(feed))
      return;

   /* Only a host that makes records up can get this far. */
   for (enum vprof_lane lane = VPROF_LANE_HOST; lane < VPROF_TIMED_LANES; lane++) {
      struct vprof_cursor *cursors[3];
      for (unsigned i = list_cursors(feed, lane, cursors); i--;)
         *cursors[i] = vprof_block_queue_cursor(&feed->held[lane]);
   }
}

static void
flush(struct vprof_tap *tap, struct vprof_batch *batch, bool last)
{
   struct feed *feed = (struct feed *)tap;
   struct vprof_cursor *cursors[3];

   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++) {
      for (unsigned i = list_cursors(feed, lane, cursors); i--;)
         vprof_block_queue_wake(cursors[i]);
   }
   if (feed->thinner)
      feed->thinner->batch = batch;

   fit_clock(feed);
   while (feed->frames_held && (last || next_frame_is_due(feed)))
      meter_frame(feed);
   if (feed->unframed_bytes > MAX_FRAME_BYTES)
      spill(feed);
   if (release(feed))
      make_room(feed);
   if (feed->thinner)
      vprof_slow_frame_filter_commit(feed->thinner, last);
}

struct vprof_tap *
vprof_live_meter_create(const struct vprof_live_meter_plan *plan)
{
   struct feed *feed = calloc(1, sizeof(*feed));

   if (!feed)
      return NULL;
   feed->tap = (struct vprof_tap){.diverts = plan->slow_ns, .take = take, .flush = flush};
   feed->plan = *plan;
   feed->meter.timing = plan->timing;
   feed->meter.timeline.clock = &feed->clock;

   feed->thinner = plan->slow_ns ? malloc(sizeof(*feed->thinner)) : NULL;
   if (feed->thinner)
      vprof_slow_frame_filter_init(feed->thinner, plan->stream);

   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++) {
      struct vprof_cursor *cursors[3];

      if ((plan->slow_ns && !feed->thinner) || !vprof_block_queue_init(&feed->held[lane])) {
         vprof_live_meter_destroy(&feed->tap);
         return NULL;
      }
      for (unsigned i = list_cursors(feed, lane, cursors); i--;)
         *cursors[i] = vprof_block_queue_cursor(&feed->held[lane]);
   }
   return &feed->tap;
}

void
vprof_live_meter_destroy(struct vprof_tap *tap)
{
   struct feed *feed = (struct feed *)tap;

   if (!feed)
      return;
   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++)
      vprof_block_queue_finish(&feed->held[lane]);
   free(feed->thinner);
   free(feed);
}
