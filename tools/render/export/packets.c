/* SPDX-License-Identifier: MIT */

#include "packets.h"

#include <glib.h>
#include <zlib.h>

#include "common/base/vprof_value.h"
#include "util/numbering.h"

#define STATE_CLEARED 1
#define NEEDS_STATE   2
/* Perfetto wants a compressed packet to be under 512 KiB. */
#define BATCH_BYTES (256 * 1024)

enum dictionary {
   CATEGORIES,
   NAMES,
   KEYS,
   TEXTS,
   FUNCTIONS,
   PATHS,
   DICTIONARY_COUNT,
};

struct vprof_packets {
   FILE *out;
   GByteArray *batch; /* packets that are yet to be compressed */
   bool started;
   uint64_t tracks;
   GHashTable *ids[DICTIONARY_COUNT];
   GHashTable *parts; /* the mappings, frames and stacks that have been sent */
};

void
vprof_slice_add_number(struct vprof_slice *slice, const char *key, uint64_t number)
{
   if (number != VPROF_NONE && slice->argument_count < VPROF_MAX_ARGUMENTS)
      slice->arguments[slice->argument_count++] = (struct vprof_argument){key, NULL, number};
}

void
vprof_slice_add_text(struct vprof_slice *slice, const char *key, const char *text)
{
   if (text && slice->argument_count < VPROF_MAX_ARGUMENTS)
      slice->arguments[slice->argument_count++] = (struct vprof_argument){key, text, 0};
}

struct vprof_packets *
vprof_packets_create(FILE *out)
{
   struct vprof_packets *packets = g_new0(struct vprof_packets, 1);

   packets->out = out;
   packets->batch = g_byte_array_new();
   packets->parts = vprof_numbering_create();
   for (unsigned i = 0; i < DICTIONARY_COUNT; i++)
      packets->ids[i] = g_hash_table_new(NULL, NULL);
   return packets;
}

/* Traces that follow each other are one trace, so each packet goes as one of its own. */
static void
append_packet(GByteArray *bytes, Perfetto__Packet *packet)
{
   Perfetto__Trace trace = PERFETTO__TRACE__INIT;
   unsigned before = bytes->len;

   trace.n_packet = 1;
   trace.packet = &packet;
   g_byte_array_set_size(bytes, before + (unsigned)perfetto__trace__get_packed_size(&trace));
   perfetto__trace__pack(&trace, bytes->data + before);
}

static void
write_batch(struct vprof_packets *packets)
{
   Perfetto__Packet packet = PERFETTO__PACKET__INIT;
   uLongf size = compressBound(packets->batch->len);
   uint8_t *compressed = g_malloc(size);

   if (compress2(compressed, &size, packets->batch->data, packets->batch->len, Z_BEST_SPEED) ==
       Z_OK) {
      packet.has_compressed_packets = true;
      packet.compressed_packets = (ProtobufCBinaryData){size, compressed};
      append_packet(g_byte_array_set_size(packets->batch, 0), &packet);
   }
   fwrite(packets->batch->data, packets->batch->len, 1, packets->out);
   g_byte_array_set_size(packets->batch, 0);
   g_free(compressed);
}

void
vprof_packets_destroy(struct vprof_packets *packets)
{
   if (packets->batch->len)
      write_batch(packets);
   for (unsigned i = 0; i < DICTIONARY_COUNT; i++)
      g_hash_table_unref(packets->ids[i]);
   g_hash_table_unref(packets->parts);
   g_byte_array_unref(packets->batch);
   g_free(packets);
}

static void
send_packet(struct vprof_packets *packets, Perfetto__Packet *packet)
{
   packet->has_trusted_packet_sequence_id = packet->has_sequence_flags = true;
   packet->trusted_packet_sequence_id = 1;
   packet->sequence_flags = packets->started ? NEEDS_STATE : STATE_CLEARED;
   packets->started = true;
   append_packet(packets->batch, packet);
   if (packets->batch->len >= BATCH_BYTES)
      write_batch(packets);
}

static void
send_interned(struct vprof_packets *packets, Perfetto__InternedData *data)
{
   Perfetto__Packet packet = PERFETTO__PACKET__INIT;

   packet.interned_data = data;
   send_packet(packets, &packet);
}

static uint64_t
intern(struct vprof_packets *packets, enum dictionary dictionary, const char *text)
{
   GHashTable *ids = packets->ids[dictionary];
   unsigned id = GPOINTER_TO_UINT(g_hash_table_lookup(ids, text));

   if (id)
      return id;
   id = g_hash_table_size(ids) + 1;
   g_hash_table_insert(ids, (char *)text, GUINT_TO_POINTER(id));

   Perfetto__InternedData data = PERFETTO__INTERNED_DATA__INIT;
   Perfetto__Interned entry = PERFETTO__INTERNED__INIT, *entries = &entry;

   entry.iid = id;
   entry.text = (char *)text;
   data.event_categories = data.event_names = data.debug_annotation_names =
      data.debug_annotation_string_values = data.function_names = data.mapping_paths = &entries;
   data.n_event_categories = dictionary == CATEGORIES;
   data.n_event_names = dictionary == NAMES;
   data.n_debug_annotation_names = dictionary == KEYS;
   data.n_debug_annotation_string_values = dictionary == TEXTS;
   data.n_function_names = dictionary == FUNCTIONS;
   data.n_mapping_paths = dictionary == PATHS;
   send_interned(packets, &data);
   return id;
}

static uint64_t
describe(struct vprof_packets *packets, Perfetto__TrackDescriptor *track)
{
   Perfetto__Packet packet = PERFETTO__PACKET__INIT;

   track->uuid = ++packets->tracks;
   packet.track_descriptor = track;
   send_packet(packets, &packet);
   return track->uuid;
}

uint64_t
vprof_packets_process(struct vprof_packets *packets, int32_t pid, const char *name)
{
   Perfetto__TrackDescriptor track = PERFETTO__TRACK_DESCRIPTOR__INIT;
   Perfetto__Process process = PERFETTO__PROCESS__INIT;

   process.pid = pid;
   process.process_name = (char *)name;
   track.process = &process;
   return describe(packets, &track);
}

uint64_t
vprof_packets_thread(struct vprof_packets *packets, int32_t pid, int32_t tid, const char *name)
{
   Perfetto__TrackDescriptor track = PERFETTO__TRACK_DESCRIPTOR__INIT;
   Perfetto__Thread thread = PERFETTO__THREAD__INIT;

   thread.pid = pid;
   thread.tid = tid;
   thread.thread_name = (char *)name;
   track.thread = &thread;
   return describe(packets, &track);
}

uint64_t
vprof_packets_track(struct vprof_packets *packets, uint64_t parent, const char *name,
                    Perfetto__Counter__Unit unit)
{
   Perfetto__TrackDescriptor track = PERFETTO__TRACK_DESCRIPTOR__INIT;
   Perfetto__Counter counter = PERFETTO__COUNTER__INIT;

   track.has_parent_uuid = true;
   counter.unit = unit;
   track.parent_uuid = parent;
   track.name = (char *)name;
   track.counter = unit ? &counter : NULL;
   return describe(packets, &track);
}

static void
send_event(struct vprof_packets *packets, Perfetto__TrackEvent *event,
           Perfetto__TrackEvent__Type type, uint64_t track, uint64_t at_ns)
{
   Perfetto__Packet packet = PERFETTO__PACKET__INIT;

   packet.has_timestamp = true;
   event->type = type;
   event->track_uuid = track;
   packet.timestamp = at_ns;
   packet.track_event = event;
   send_packet(packets, &packet);
}

void
vprof_packets_slice(struct vprof_packets *packets, const struct vprof_slice *slice)
{
   Perfetto__TrackEvent begin = PERFETTO__TRACK_EVENT__INIT, end = PERFETTO__TRACK_EVENT__INIT;
   Perfetto__Annotation arguments[VPROF_MAX_ARGUMENTS], *list[VPROF_MAX_ARGUMENTS];
   uint64_t category = intern(packets, CATEGORIES, slice->category), flow = slice->flow;

   for (unsigned i = 0; i < slice->argument_count; i++) {
      const char *text = slice->arguments[i].text;
      Perfetto__Annotation *argument = list[i] = &arguments[i];

      perfetto__annotation__init(argument);
      argument->name_iid = intern(packets, KEYS, slice->arguments[i].key);
      argument->has_string_value_iid = text != NULL;
      argument->string_value_iid = text ? intern(packets, TEXTS, text) : 0;
      argument->has_uint_value = !text;
      argument->uint_value = text ? 0 : slice->arguments[i].number;
   }

   begin.n_debug_annotations = slice->argument_count;
   begin.debug_annotations = list;
   begin.n_category_iids = 1;
   begin.category_iids = &category;
   begin.n_flow_ids = flow != 0;
   begin.flow_ids = &flow;
   begin.has_name_iid = !slice->name_is_temporary;
   if (slice->name_is_temporary)
      begin.name = (char *)slice->name;
   else
      begin.name_iid = intern(packets, NAMES, slice->name);

   send_event(packets, &begin, PERFETTO__TRACK_EVENT__TYPE__SLICE_BEGIN, slice->track,
              slice->start_ns);
   send_event(packets, &end, PERFETTO__TRACK_EVENT__TYPE__SLICE_END, slice->track,
              slice->start_ns + slice->duration_ns);
}

void
vprof_packets_count(struct vprof_packets *packets, uint64_t track, uint64_t at_ns, uint64_t value)
{
   Perfetto__TrackEvent event = PERFETTO__TRACK_EVENT__INIT;

   event.has_counter_value = true;
   event.counter_value = (int64_t)value;
   send_event(packets, &event, PERFETTO__TRACK_EVENT__TYPE__COUNTER, track, at_ns);
}

static uint64_t
intern_mapping(struct vprof_packets *packets, const struct vprof_module *module)
{
   struct vprof_numbered known = {.owner = module};
   Perfetto__InternedData data = PERFETTO__INTERNED_DATA__INIT;
   Perfetto__Mapping mapping = PERFETTO__MAPPING__INIT, *mappings = &mapping;

   if (vprof_number(packets->parts, &known)) {
      mapping.iid = known.number;
      mapping.path_string_ids = intern(packets, PATHS, module->name);
      data.n_mappings = 1;
      data.mappings = &mappings;
      send_interned(packets, &data);
   }
   return known.number;
}

static uint64_t
intern_frame(struct vprof_packets *packets, const struct vprof_symbol *symbol)
{
   struct vprof_numbered known = {symbol->name, (uintptr_t)symbol->module, .second = symbol->start};
   Perfetto__InternedData data = PERFETTO__INTERNED_DATA__INIT;
   Perfetto__Frame frame = PERFETTO__FRAME__INIT, *frames = &frame;

   if (vprof_number(packets->parts, &known)) {
      frame.iid = known.number;
      frame.function_name_id = intern(packets, FUNCTIONS, symbol->name);
      frame.mapping_id = intern_mapping(packets, symbol->module);
      frame.rel_pc = symbol->start;
      data.n_frames = 1;
      data.frames = &frames;
      send_interned(packets, &data);
   }
   return known.number;
}

static uint64_t
intern_stack(struct vprof_packets *packets, const struct vprof_stack_frame *stack)
{
   struct vprof_numbered known = {.owner = stack};
   Perfetto__InternedData data = PERFETTO__INTERNED_DATA__INIT;
   Perfetto__Callstack callstack = PERFETTO__CALLSTACK__INIT, *callstacks = &callstack;
   uint64_t frames[VPROF_MAX_STACK_DEPTH];

   if (vprof_number(packets->parts, &known)) {
      callstack.n_frame_ids = stack->depth;
      for (const struct vprof_stack_frame *frame = stack; frame; frame = frame->caller)
         frames[frame->depth - 1] = intern_frame(packets, &frame->symbol);
      callstack.iid = known.number;
      callstack.frame_ids = frames;
      data.n_callstacks = 1;
      data.callstacks = &callstacks;
      send_interned(packets, &data);
   }
   return known.number;
}

void
vprof_packets_sample(struct vprof_packets *packets, int32_t pid, int32_t tid, uint64_t at_ns,
                     const struct vprof_stack_frame *stack)
{
   Perfetto__Packet packet = PERFETTO__PACKET__INIT;
   Perfetto__PerfSample sample = PERFETTO__PERF_SAMPLE__INIT;

   sample.pid = (uint32_t)pid;
   sample.tid = (uint32_t)tid;
   sample.callstack_iid = intern_stack(packets, stack);
   packet.has_timestamp = true;
   packet.timestamp = at_ns;
   packet.perf_sample = &sample;
   send_packet(packets, &packet);
}
