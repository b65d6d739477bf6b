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

#define MAX_CURSORS 4 /* on one lane */

#define PINGS 64
#define PONGS 256

struct live_meter {
   struct vprof_tap tap;
   struct vprof_live_meter_plan plan;
   struct vprof_block_queue queues[VPROF_TIMED_LANES];

   /* Of all that has come. */
   uint64_t reach[VPROF_TIMED_LANES];
   uint64_t frames_held;
   size_t unframed_bytes; /* of the guest's, since its last frame */
   uint64_t newest_ns;
   struct vprof_ping pings[PINGS];
   struct vprof_pong pongs[PONGS];
   size_t ping_count, pong_count;
   struct vprof_clock_fit clock;

   /* Of what has been metered. */
   bool started;
   struct vprof_cursor guest;
   struct vprof_meter meter;
   struct vprof_live_stats_program *program;
   char labels[VPROF_STRING_SLOTS][VPROF_LIVE_STATS_LABEL];
   struct vprof_slow_frame_filter *filter; /* or NULL */
};

/* Returns the place for a new last element. The first goes if there is no room. */
static void *
append(void *array, size_t size, size_t *count, size_t most)
{
   if (*count == most)
      memmove(array, (char *)array + size, --*count * size);
   return (char *)array + (*count)++ * size;
}

static void
scout(struct live_meter *live, enum vprof_lane lane, struct vprof_queued_block *block)
{
   struct vprof_decoder decoder = vprof_decoder_for(block->bytes, block->size);
   struct vprof_record record;

   while (vprof_decode(&decoder, &record)) {
      if (record.type == VPROF_RECORD_CALL)
         vprof_run_add_calls(&decoder, &record, UINT64_MAX);
      else if (record.type == VPROF_RECORD_COMMAND)
         vprof_run_add_commands(&decoder, &record, UINT64_MAX, UINT64_MAX);
      block->position = vprof_max(block->position, record.position);
      block->is_needed |= vprof_slow_frame_filter_needs(record.type);
      if (lane != VPROF_LANE_GPU || record.type == VPROF_RECORD_SETTLED)
         live->reach[lane] = vprof_max(live->reach[lane], record.position);

      if (lane == VPROF_LANE_HOST && record.type == VPROF_RECORD_PONG) {
         struct vprof_pong *pong = append(live->pongs, sizeof(*pong), &live->pong_count, PONGS);
         *pong = (struct vprof_pong){record.pong.number, {record.time_ns}};
      } else if (lane == VPROF_LANE_GUEST && record.type == VPROF_RECORD_PING) {
         struct vprof_ping *ping = append(live->pings, sizeof(*ping), &live->ping_count, PINGS);
         *ping = vprof_ping_of(&record);
      } else if (lane == VPROF_LANE_GUEST && record.type == VPROF_RECORD_FRAME) {
         block->ends_frame = true;
         block->time_ns = live->newest_ns = record.time_ns;
         live->frames_held++;
         live->unframed_bytes = 0;
      }
   }
}

static void
take(struct vprof_tap *tap, const struct vprof_ring *ring, const struct vprof_ring_block *from)
{
   struct live_meter *live = (struct live_meter *)tap;
   struct vprof_queued_block *block = vprof_block_queue_add(&live->queues[from->lane], from->size);

   if (block) {
      vprof_ring_copy(ring, from, block->bytes);
      live->unframed_bytes += from->lane == VPROF_LANE_GUEST ? from->size : 0;
      scout(live, from->lane, block);
   }
}

static void
fit_clock(struct live_meter *live)
{
   struct vprof_ping answered[PINGS];
   size_t count =
      vprof_pings_match(live->pings, live->ping_count, live->pongs, live->pong_count, answered);

   for (size_t first = 0, length; first < count; first += length) {
      length = vprof_clock_stretch(answered + first, count - first);
      live->clock = vprof_clock_fit(answered + first, length);
   }
}

static void
add_call(void *data, const struct vprof_record *record, const struct vprof_metered_call *call)
{
   struct vprof_live_stats_program *program = ((struct live_meter *)data)->program;

   if (program && (call->kind == VPROF_KIND_DRAW || call->kind == VPROF_KIND_DISPATCH)) {
      program->draws += 1 + record->call.extra_draws;
      program->guest_ns +=
         vprof_minus(record->call.duration_ns, record->call.wait_ns + record->call.blocked_ns);
      program->host_ns += vprof_host_cost_cpu_ns(&call->joined.cost);
      program->gpu_ns += call->joined.gpu_ns;
   }
}

static void
add_frame(void *data, struct vprof_frame *frame)
{
   struct live_meter *live = data;
   /* Where the guest runs ahead, a frame that is long on the GPU is short in the guest. */
   uint64_t cost_ns = vprof_max(frame->frame_ns, frame->gpu_ns == VPROF_NONE ? 0 : frame->gpu_ns);
   struct vprof_frame shown = *frame;

   /* What is stored leaves that to the sleep record. */
   vprof_budget_explain_sleep(&shown.metrics, &frame->sleep);
   /* Only a report can follow a wait into another context. */
   uint64_t locked_ns = vprof_min(shown.shares_ns[VPROF_LIMIT_IDLE],
                                  vprof_minus(frame->sleep.locked_ns, frame->sleep.thread_ns));
   shown.shares_ns[VPROF_LIMIT_IDLE] -= locked_ns;
   shown.shares_ns[VPROF_LIMIT_UNKNOWN] += locked_ns;
   vprof_live_stats_add(live->plan.stats, &shown);
   if (live->filter) {
      frame->slow = frame->number && !frame->contents && cost_ns > live->plan.slow_ns;
      vprof_slow_frame_filter_add(live->filter, frame);
   }
}

static void
read_name(struct live_meter *live, const struct vprof_record *record)
{
   if (record->type == VPROF_RECORD_STRING && record->string.slot < VPROF_STRING_SLOTS) {
      snprintf(live->labels[record->string.slot], VPROF_LIVE_STATS_LABEL, "%.*s",
               (int)record->text_length, record->text);
   } else if (record->type == VPROF_RECORD_PROGRAM) {
      live->program =
         vprof_live_stats_program(live->plan.stats, record->program.name, record->program.hash);
      memcpy(live->program->label, live->labels[record->program.label % VPROF_STRING_SLOTS],
             VPROF_LIVE_STATS_LABEL);
   }
}

static void
read_record(struct live_meter *live, const struct vprof_record *record)
{
   if (live->started) {
      vprof_meter_read_guest(&live->meter, record);
      read_name(live, record);
   } else if (record->type == VPROF_RECORD_RESUME) {
      vprof_meter_skip_to(&live->meter, record);
      live->started = true;
   }
}

/* Nothing here needs each call, and a program's draws come in runs. One ends with a GPU sample. */
static void
add_run(struct live_meter *live)
{
   const struct vprof_cursor *gpu = &live->meter.join.gpu;

   live->meter.frame.calls += vprof_run_add_calls(&live->guest.decoder, &live->guest.record,
                                                  gpu->ended ? UINT64_MAX : gpu->record.position);
}

/* Reads to the end of a frame, or of what there is. */
static void
meter_frame(struct live_meter *live)
{
   bool whole = false;

   pthread_mutex_lock(&live->plan.stats->sums_lock);
   live->plan.stats->timing = live->plan.timing;
   for (; !live->guest.ended && !whole; vprof_cursor_step(&live->guest)) {
      whole = live->guest.record.type == VPROF_RECORD_FRAME;
      if (live->started && live->guest.record.type == VPROF_RECORD_CALL && !live->meter.call.waited)
         add_run(live);
      read_record(live, &live->guest.record);
   }
   pthread_mutex_unlock(&live->plan.stats->sums_lock);
   live->frames_held -= whole;
}

/* The host's work outside the stream, as to present the frame, comes before its next submit. */
static bool
next_frame_is_due(const struct live_meter *live)
{
   const struct vprof_queued_block *block = live->guest.place;

   while (!block->ends_frame)
      block = block->next;

   bool answered =
      (live->reach[VPROF_LANE_HOST] > block->position || live->plan.timed_by_guest) &&
      (live->plan.timing == VPROF_TIMING_OFF || live->reach[VPROF_LANE_GPU] + 1 >= block->position);
   return answered || !(live->plan.has_host || live->plan.timed_by_guest) ||
          (live->frames_held > PATIENCE_FRAMES && live->newest_ns - block->time_ns > PATIENCE_NS);
}

/* Returns how many there are. */
static unsigned
list_cursors(struct live_meter *live, enum vprof_lane lane,
             struct vprof_cursor *cursors[MAX_CURSORS])
{
   struct vprof_meter *meter = &live->meter;
   unsigned count = 0;

   if (lane == VPROF_LANE_GUEST) {
      cursors[count++] = &live->guest;
   } else if (lane == VPROF_LANE_HOST) {
      cursors[count++] = &meter->join.host;
   } else {
      cursors[count++] = &meter->join.gpu;
      cursors[count++] = &meter->timeline.gpu;
   }
   if (lane == (meter->timed_by_guest ? VPROF_LANE_GPU : VPROF_LANE_HOST))
      cursors[count++] = &meter->timeline.host;
   if (live->filter)
      cursors[count++] = &live->filter->in[lane];
   return count;
}

/* Returns true if too much is still held. */
static bool
release(struct live_meter *live)
{
   struct vprof_cursor *cursors[MAX_CURSORS];
   size_t bytes = 0;

   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++) {
      vprof_block_queue_release(&live->queues[lane], cursors, list_cursors(live, lane, cursors));
      bytes += live->queues[lane].bytes;
   }
   return bytes > MAX_HELD_BYTES;
}

/* Meters all that there is, without waiting for the host or for the frame's end. */
static void
spill(struct live_meter *live)
{
   struct vprof_meter *meter = &live->meter;

   while (!live->guest.ended)
      meter_frame(live);
   if (live->filter)
      vprof_slow_frame_filter_spill(live->filter);
   meter->timeline.host = meter->timed_by_guest ? meter->join.gpu : meter->join.host;
   meter->timeline.gpu = meter->join.gpu;
}

static void
make_room(struct live_meter *live)
{
   if (live->filter)
      vprof_slow_frame_filter_forget(live->filter);
   if (release(live))
      spill(live);
   if (!release(live))
      return;

   /* Only a host that makes records up can get this far. */
   for (enum vprof_lane lane = VPROF_LANE_HOST; lane < VPROF_TIMED_LANES; lane++) {
      struct vprof_cursor *cursors[MAX_CURSORS];
      for (unsigned i = list_cursors(live, lane, cursors); i--;)
         *cursors[i] = vprof_block_queue_cursor(&live->queues[lane]);
   }
}

static void
flush(struct vprof_tap *tap, struct vprof_batch *batch, bool last)
{
   struct live_meter *live = (struct live_meter *)tap;
   struct vprof_cursor *cursors[MAX_CURSORS];

   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++) {
      for (unsigned i = list_cursors(live, lane, cursors); i--;)
         vprof_block_queue_wake(cursors[i]);
   }
   if (live->filter)
      live->filter->batch = batch;

   fit_clock(live);
   while (live->frames_held && (last || next_frame_is_due(live)))
      meter_frame(live);
   if (live->unframed_bytes > MAX_FRAME_BYTES)
      spill(live);
   if (release(live))
      make_room(live);
   if (live->filter)
      vprof_slow_frame_filter_commit(live->filter, last);
}

struct vprof_tap *
vprof_live_meter_create(const struct vprof_live_meter_plan *plan)
{
   struct live_meter *live = calloc(1, sizeof(*live));

   if (!live)
      return NULL;
   live->tap = (struct vprof_tap){.diverts = plan->slow_ns, .take = take, .flush = flush};
   live->plan = *plan;
   vprof_meter_init(&live->meter, plan->timing, &live->clock,
                    (struct vprof_meter_visitor){add_call, add_frame, live});
   if (plan->timed_by_guest)
      vprof_meter_time_by_guest(&live->meter);
   for (unsigned i = 0; i < VPROF_MAX_NAMES; i++)
      live->meter.kinds[i] = plan->kind_of(i);

   live->filter = plan->slow_ns ? malloc(sizeof(*live->filter)) : NULL;
   if (live->filter)
      vprof_slow_frame_filter_init(live->filter, plan->stream);

   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++) {
      struct vprof_cursor *cursors[MAX_CURSORS];

      if ((plan->slow_ns && !live->filter) || !vprof_block_queue_init(&live->queues[lane])) {
         vprof_live_meter_destroy(&live->tap);
         return NULL;
      }
      for (unsigned i = list_cursors(live, lane, cursors); i--;)
         *cursors[i] = vprof_block_queue_cursor(&live->queues[lane]);
   }
   return &live->tap;
}

void
vprof_live_meter_destroy(struct vprof_tap *tap)
{
   struct live_meter *live = (struct live_meter *)tap;

   if (!live)
      return;
   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++)
      vprof_block_queue_finish(&live->queues[lane]);
   free(live->filter);
   free(live);
}
