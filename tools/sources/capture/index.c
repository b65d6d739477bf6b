/* SPDX-License-Identifier: MIT */

#include "index.h"

#include "cursor.h"
#include "model/walk.h"

#define LEAST_GUEST_BYTES ((uint64_t)1 << 20)

/* The critical path takes some frames to find, and more in a program that seldom waits. */
#define SETTLING_FRAMES 4
#define SETTLING_CALLS  50000

struct vprof_index_builder {
   struct vprof_stream stream;
   GArray *kept; /* of struct vprof_record, in the chunk at hand; an origin was superseded */

   /* The guest's, so far. */
   enum vprof_kind kinds[VPROF_MAX_NAMES];
   struct vprof_pass_counter passes;
   uint64_t frame, calls;
   bool stubs_one_program;
};

struct vprof_index_builder *
vprof_index_builder_create(const struct vprof_lanes *lanes, vprof_sink sink, void *sink_data)
{
   if (lanes->of[VPROF_LANE_GUEST].bytes < LEAST_GUEST_BYTES)
      return NULL;

   struct vprof_index_builder *builder = g_new0(struct vprof_index_builder, 1);
   vprof_stream_init(&builder->stream, VPROF_LANE_INDEX, sink, sink_data);
   builder->kept = g_array_new(false, false, sizeof(struct vprof_record));
   return builder;
}

void
vprof_index_builder_destroy(struct vprof_index_builder *builder)
{
   if (!builder)
      return;
   vprof_stream_commit(&builder->stream);
   g_array_unref(builder->kept);
   g_free(builder);
}

static void
sum_call(struct vprof_index_builder *builder, const struct vprof_record *record,
         struct vprof_chunk_record *sum)
{
   uint64_t function = record->call.function;
   enum vprof_kind kind = function < VPROF_MAX_NAMES ? builder->kinds[function] : VPROF_KIND_STATE;

   sum->first_ns = sum->count++ ? sum->first_ns : record->time_ns;
   sum->last_ns = record->time_ns;
   sum->function = function;
   sum->activity = record->call.activity;
   sum->has_hud |= kind == VPROF_KIND_HUD;
   builder->calls++;
   vprof_pass_counter_add(&builder->passes, kind);
}

static void
follow_guest(struct vprof_index_builder *builder, const struct vprof_record *record)
{
   vprof_pass_counter_read(&builder->passes, record->type);
   if (record->type == VPROF_RECORD_FRAME) {
      builder->frame = record->frame.number + 1;
   } else if (record->type == VPROF_RECORD_RESUME) {
      builder->frame = record->resume.frame;
      builder->calls = MAX(builder->calls, record->resume.calls);
   } else if (record->type == VPROF_RECORD_NAME && record->name.number < VPROF_MAX_NAMES) {
      builder->kinds[record->name.number] = (enum vprof_kind)record->name.kind;
   } else if (record->type == VPROF_RECORD_STUBS) {
      builder->stubs_one_program |= record->stubs.program != 0;
   }
}

/* Returns false if the sum cannot stand for the record. */
static bool
add_to_sum(struct vprof_index_builder *builder, const struct vprof_record *record,
           struct vprof_chunk_record *sum)
{
   switch (record->type) {
   case VPROF_RECORD_CALL:
      sum_call(builder, record, sum);
      return true;
   case VPROF_RECORD_COMMAND:
      sum->first_ns = sum->first_ns ? sum->first_ns : record->time_ns;
      sum->last_ns = record->time_ns + record->command.duration_ns;
      /* Those that a guest makes up for the GPU's lane are only for the critical path. */
      sum->busy_ns += sum->lane == VPROF_LANE_HOST ? record->command.duration_ns : 0;
      return true;
   case VPROF_RECORD_HOST_SUBMIT:
      sum->driver_thread_ns += vprof_minus(record->host_submit.driver_thread_ns, 1);
      sum->overhead_ns += record->host_submit.frame ? record->host_submit.overhead_ns : 0;
      return true;
   case VPROF_RECORD_SAMPLE:
      if (record->sample.status != VPROF_SAMPLE_VALID)
         return false;
      sum->count++;
      sum->busy_ns += record->sample.duration_ns;
      return true;
   default:
      return false;
   }
}

enum need {
   NEED_NONE,
   NEED_LAST,
   NEED_ALL
};

static enum need
need_for(const struct vprof_index_builder *builder, const struct vprof_record *record)
{
   switch (record->type) {
   case VPROF_RECORD_WAIT:
   case VPROF_RECORD_SUBMIT:
   case VPROF_RECORD_OBJECT:
   case VPROF_RECORD_STACK:
   case VPROF_RECORD_USES:
   case VPROF_RECORD_SLOW_PATH:
   case VPROF_RECORD_SLOW_SITE:
   case VPROF_RECORD_RESOURCE:
   case VPROF_RECORD_FREED:
   case VPROF_RECORD_COUNT:
   case VPROF_RECORD_IMAGE:
   case VPROF_RECORD_BETWEEN:
   case VPROF_RECORD_COMMANDS:
   case VPROF_RECORD_COUNTERS:
      return NEED_NONE;
   case VPROF_RECORD_FRAME_REST:
      return record->frame_rest.unseen_uploads ? NEED_LAST : NEED_NONE;
   case VPROF_RECORD_PROGRAM:
      return builder->stubs_one_program ? NEED_ALL : NEED_LAST;
   case VPROF_RECORD_MARKER:
      return record->marker.gl_call ? NEED_LAST : NEED_ALL;
   case VPROF_RECORD_GROUP:
   case VPROF_RECORD_TARGET:
   case VPROF_RECORD_THREAD:
   case VPROF_RECORD_SETTLED:
   case VPROF_RECORD_RETIRE:
      return NEED_LAST;
   default:
      return NEED_ALL;
   }
}

/* `last` has, for each type, the place of the one that the next supersedes, plus 1. */
static void
keep(struct vprof_index_builder *builder, const struct vprof_record *record, unsigned *last)
{
   enum need need = need_for(builder, record);

   if (need == NEED_NONE)
      return;
   g_array_append_vals(builder->kept, record, 1);
   if (need == NEED_LAST) {
      if (last[record->type])
         g_array_index(builder->kept, struct vprof_record, last[record->type] - 1).type =
            VPROF_RECORD_ORIGIN;
      last[record->type] = builder->kept->len;
   }
}

/* A chunk that does not decode gets no record, and then the index does not match. */
void
vprof_index_builder_add(struct vprof_index_builder *builder, const struct vprof_chunk *chunk,
                        const GByteArray *records)
{
   if (!builder || chunk->lane >= VPROF_TIMED_LANES)
      return;

   struct vprof_chunk_record sum = {.lane = chunk->lane, .checksum = chunk->checksum};
   struct vprof_decoder decoder = vprof_decoder_for(records->data, records->len);
   struct vprof_record record;
   unsigned last[UINT8_MAX + 1] = {0};
   uint64_t position = 0;

   g_array_set_size(builder->kept, 0);
   while (vprof_decode(&decoder, &record)) {
      position = MAX(position, record.position);
      if (add_to_sum(builder, &record, &sum))
         continue;
      if (chunk->lane == VPROF_LANE_GUEST)
         follow_guest(builder, &record);
      keep(builder, &record, last);
   }
   if (decoder.malformed)
      return;

   if (chunk->lane == VPROF_LANE_GUEST) {
      sum.frame = builder->frame;
      sum.calls = builder->calls;
      sum.passes = builder->passes.count;
      sum.pass_kind = builder->passes.open ? builder->passes.kind : VPROF_KIND_STATE;
   }
   builder->stream.position = position;
   vprof_note_chunk(&builder->stream, sum);
   for (unsigned i = 0; i < builder->kept->len; i++) {
      const struct vprof_record *kept = &g_array_index(builder->kept, struct vprof_record, i);

      if (kept->type != VPROF_RECORD_ORIGIN)
         vprof_stream_put_decoded(&builder->stream, kept);
   }
}

static bool
load_end(struct vprof_lanes *lanes, const struct vprof_record *record, GByteArray *scratch)
{
   const struct vprof_chunk_record *sum = &record->chunk;
   struct vprof_lane_index *lane = &lanes->of[sum->lane < VPROF_TIMED_LANES ? sum->lane : 0];

   if (!lane->ends || lane->ends->len == lane->chunks->len)
      return false;

   const struct vprof_chunk_place *place =
      &g_array_index(lane->chunks, struct vprof_chunk_place, lane->ends->len);
   g_array_append_vals(lane->ends,
                       &(struct vprof_chunk_end){record->position, sum->frame, sum->calls}, 1);
   return place->chunk.checksum == sum->checksum && vprof_chunk_read(lane->file, place, scratch);
}

void
vprof_index_load(struct vprof_lanes *lanes)
{
   g_autoptr(GByteArray) scratch = g_byte_array_new();
   struct vprof_cursor cursor;
   const struct vprof_record *record = &cursor.record;
   bool sound = lanes->of[VPROF_LANE_INDEX].closed && lanes->of[VPROF_LANE_GUEST].file;

   if (!sound)
      return;
   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++) {
      if (lanes->of[lane].file)
         lanes->of[lane].ends = g_array_new(false, false, sizeof(struct vprof_chunk_end));
   }
   for (vprof_lane_read(&lanes->of[VPROF_LANE_INDEX], &cursor); sound && !cursor.ended;
        vprof_cursor_step(&cursor)) {
      sound = record->type == VPROF_RECORD_CHUNK
                 ? load_end(lanes, record, scratch)
                 : record->type != VPROF_RECORD_DROPPED || record->dropped.records;
   }
   vprof_cursor_finish(&cursor);

   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++)
      sound &= !lanes->of[lane].file || lanes->of[lane].ends->len == lanes->of[lane].chunks->len;
   for (enum vprof_lane lane = VPROF_LANE_GUEST; !sound && lane < VPROF_TIMED_LANES; lane++)
      g_clear_pointer(&lanes->of[lane].ends, g_array_unref);
}

/* From the end, since frames are numbered afresh after a wrong guess. */
unsigned
vprof_index_find_frame(const struct vprof_lane_index *guest, uint64_t frame)
{
   unsigned chunk = guest->ends ? guest->ends->len : 0;
   const struct vprof_chunk_end *ends = chunk ? (struct vprof_chunk_end *)guest->ends->data : NULL;

   while (chunk && ends[chunk - 1].frame >= frame)
      chunk--;

   uint64_t calls = chunk ? ends[chunk - 1].calls : 0;
   while (chunk && (ends[chunk - 1].frame + SETTLING_FRAMES >= frame ||
                    ends[chunk - 1].calls + SETTLING_CALLS > calls))
      chunk--;
   return chunk;
}

unsigned
vprof_index_find_position(const struct vprof_lane_index *lane, uint64_t position)
{
   unsigned chunk = 0;

   while (lane->ends && chunk + 1 < lane->ends->len &&
          g_array_index(lane->ends, struct vprof_chunk_end, chunk).position < position)
      chunk++;
   return chunk;
}
