/* SPDX-License-Identifier: MIT */

#include "scan.h"

#include "capture.h"
#include "clocks.h"
#include "cursor.h"
#include "index.h"
#include "model/anonymous.h"
#include "model/walk.h"
#include "util/intern.h"

struct scan {
   struct vprof_recorded_context *context;
   GArray *pings; /* of struct vprof_ping */
   GArray *pongs; /* of struct vprof_pong */
   uint64_t stubs;
   struct vprof_frame_time frame; /* what is known of the next */
   struct vprof_frame_on_record frame_on;
   uint64_t frames_on[VPROF_FRAME_ON_AUTO];
   uint64_t false_frames_ns;
   uint64_t settled; /* the last submit that has its GPU times */
};

static void
scan_note(struct vprof_recorded_context *context, struct vprof_side *side,
          const struct vprof_record *record)
{
   if (record->type == VPROF_RECORD_INFO && record->info.key_length <= record->text_length) {
      size_t split = record->info.key_length;
      g_hash_table_insert(side->info, (char *)vprof_intern(record->text, split),
                          (char *)vprof_intern(record->text + split, record->text_length - split));
   } else if (record->type == VPROF_RECORD_NAME && record->name.number < VPROF_MAX_NAMES) {
      side->names = side->names ? side->names : g_new0(struct vprof_name, VPROF_MAX_NAMES);
      side->names[record->name.number] = (struct vprof_name){
         vprof_intern(record->text, record->text_length), (enum vprof_kind)record->name.kind};
   } else if (record->type == VPROF_RECORD_DROPPED) {
      context->records_dropped += record->dropped.records;
      context->damaged_stretches += !record->dropped.records;
   }
}

static void
scan_stubs(struct scan *scan, const struct vprof_stubs_record *record)
{
   struct vprof_recorded_context *context = scan->context;
   GArray *frames = context->frames;

   if (record->stubs != scan->stubs && frames->len)
      g_array_index(frames, struct vprof_frame_time, frames->len - 1).by_switch =
         scan->frame.by_switch = true;
   scan->stubs = record->stubs;
   context->stubs |= record->stubs & VPROF_ALL_STUBS;
   if (record->stubs)
      context->only_program = record->program - 1;
}

static void
scan_restart(struct scan *scan)
{
   const GArray *frames = scan->context->frames;

   for (unsigned i = 0; i < frames->len; i++)
      scan->false_frames_ns += g_array_index(frames, struct vprof_frame_time, i).duration_ns;
   memset(scan->frames_on, 0, sizeof(scan->frames_on));
   vprof_context_drop_frames(scan->context);
}

static uint8_t
percent_of(uint64_t part_ns, uint64_t whole_ns)
{
   return (uint8_t)(100 * (double)MIN(part_ns, whole_ns) / (double)MAX(whole_ns, 1));
}

static void
scan_frame(struct scan *scan, uint64_t time_ns, const struct vprof_frame_record *record)
{
   struct vprof_recorded_context *context = scan->context;
   enum vprof_frame_on kind = (enum vprof_frame_on)(scan->frame_on.kind % VPROF_FRAME_ON_AUTO);

   scan->frame.number = record->number;
   scan->frame.end_ns = time_ns;
   scan->frame.duration_ns = record->duration_ns + (record->number ? 0 : scan->false_frames_ns);
   scan->frame.idle_percent = percent_of(record->idle_ns, record->duration_ns);
   scan->frame.busy_percent =
      100 - percent_of(record->idle_ns + record->wait_ns + record->present_ns, record->duration_ns);
   g_array_append_val(context->frames, scan->frame);
   scan->frame = (struct vprof_frame_time){0};
   context->last_ns = MAX(context->last_ns, time_ns);
   context->framed_ns += record->number ? record->duration_ns : 0;
   context->width = record->width;
   context->height = record->height;

   scan->frames_on[kind]++;
   if (context->frame_on == VPROF_FRAME_ON_AUTO ||
       scan->frames_on[kind] >= scan->frames_on[context->frame_on]) {
      context->frame_on = kind;
      context->off_screen = scan->frame_on.off_screen;
   }
}

static void
scan_guest(struct scan *scan, const struct vprof_record *record)
{
   struct vprof_recorded_context *context = scan->context;

   switch (record->type) {
   case VPROF_RECORD_CALL:
      context->first_ns = context->calls++ ? context->first_ns : record->time_ns;
      context->last_ns = record->time_ns;
      context->last_function = record->call.function;
      context->last_activity = record->call.activity;
      context->has_hud |=
         vprof_side_name(&context->guest, record->call.function).kind == VPROF_KIND_HUD;
      break;
   case VPROF_RECORD_FRAME:
      scan_frame(scan, record->time_ns, &record->frame);
      break;
   case VPROF_RECORD_FRAME_REST:
      context->unseen_uploads |= record->frame_rest.unseen_uploads != 0;
      break;
   case VPROF_RECORD_FRAME_ON:
      scan->frame_on = record->frame_on;
      break;
   case VPROF_RECORD_RESTART:
      scan_restart(scan);
      break;
   case VPROF_RECORD_SLEEP:
      scan->frame.paused = record->sleep.paused_ns;
      context->stops += scan->frame.paused;
      context->stopped_ns += record->sleep.paused_ns;
      break;
   case VPROF_RECORD_THREAD:
      context->thread = record->thread.id;
      break;
   case VPROF_RECORD_SLOWED:
      scan->frame.slowed = true;
      context->contents |= (uint32_t)record->slowed.contents;
      break;
   case VPROF_RECORD_SHARES:
      scan->frame.slow = record->shares.slow;
      break;
   case VPROF_RECORD_THINNED:
      scan->frame.thinned = true;
      for (unsigned i = 0; i < VPROF_SAMPLE_STATUS_COUNT; i++)
         context->samples[i] += record->thinned.samples[i];
      break;
   case VPROF_RECORD_HOST_SUM:
      if (scan->frame.thinned && context->frames->len)
         context->host_overhead_ns += vprof_minus(record->host_sum.overhead_ns, 1);
      break;
   case VPROF_RECORD_LINKED:
      g_array_append_vals(context->linked, &record->linked, 1);
      break;
   case VPROF_RECORD_STUBS:
      scan_stubs(scan, &record->stubs);
      break;
   case VPROF_RECORD_PROGRAM:
      context->used_only_program |= record->program.name == context->only_program;
      break;
   case VPROF_RECORD_TARGET:
      if (!context->frames->len) {
         context->width = record->target.width;
         context->height = record->target.height;
      }
      break;
   case VPROF_RECORD_PING:
      g_array_append_vals(scan->pings, (struct vprof_ping[]){vprof_ping_of(record)}, 1);
      context->asked_host = true;
      break;
   case VPROF_RECORD_MARKER:
      context->has_markers |= record->marker.gl_call != 0;
      break;
   case VPROF_RECORD_BOUNDARY:
      context->boundaries_seen |= 1u << (record->boundary.frame_on & 31);
      break;
   default:
      scan_note(context, &context->guest, record);
   }
}

static void
scan_host(struct scan *scan, const struct vprof_record *record)
{
   struct vprof_recorded_context *context = scan->context;

   switch (record->type) {
   case VPROF_RECORD_COMMAND:
      context->host_busy_ns += record->command.duration_ns;
      context->host_first.ns = context->host_first.ns ? context->host_first.ns : record->time_ns;
      context->host_last.ns = record->time_ns + record->command.duration_ns;
      context->calls += !context->guest.present;
      break;
   case VPROF_RECORD_HOST_SUBMIT:
      context->driver_thread_ns += vprof_minus(record->host_submit.driver_thread_ns, 1);
      context->host_overhead_ns += record->host_submit.frame ? record->host_submit.overhead_ns : 0;
      break;
   case VPROF_RECORD_SAMPLE:
      context->gpu_busy_ns += record->sample.duration_ns;
      context
         ->samples[record->sample.status < VPROF_SAMPLE_STATUS_COUNT ? record->sample.status
                                                                     : VPROF_SAMPLE_IMPOSSIBLE]++;
      break;
   case VPROF_RECORD_SETTLED:
      scan->settled = vprof_position_submit(record->position);
      break;
   case VPROF_RECORD_PONG:
      g_array_append_vals(scan->pongs, &(struct vprof_pong){record->pong.number, {record->time_ns}},
                          1);
      break;
   case VPROF_RECORD_TARGET:
      if (!context->guest.present && (!record->target.name || !context->width)) {
         context->width = record->target.width;
         context->height = record->target.height;
      }
      break;
   case VPROF_RECORD_STUBS:
      *(record->stubs.round ? &context->stubs : &context->ordered_stubs) |=
         (uint32_t)record->stubs.stubs;
      break;
   case VPROF_RECORD_RETIRE:
      context->has_retires = true;
      break;
   default:
      scan_note(context, &context->host, record);
   }
}

static void
scan_chunk(struct vprof_recorded_context *context, const struct vprof_chunk_record *sum)
{
   if (sum->lane == VPROF_LANE_GUEST && sum->count) {
      context->first_ns = context->calls ? context->first_ns : sum->first_ns;
      context->calls += sum->count;
      context->last_ns = sum->last_ns;
      context->last_function = sum->function;
      context->last_activity = sum->activity;
      context->has_hud |= sum->has_hud != 0;
   } else if (sum->lane != VPROF_LANE_GUEST && sum->last_ns) {
      context->host_first.ns = context->host_first.ns ? context->host_first.ns : sum->first_ns;
      context->host_last.ns = sum->last_ns;
   }
   if (sum->lane == VPROF_LANE_HOST) {
      context->host_busy_ns += sum->busy_ns;
   } else if (sum->lane == VPROF_LANE_GPU) {
      context->gpu_busy_ns += sum->busy_ns;
      context->samples[VPROF_SAMPLE_VALID] += sum->count;
   }
   context->driver_thread_ns += sum->driver_thread_ns;
   context->host_overhead_ns += sum->overhead_ns;
}

static void
scan_lane(struct scan *scan, enum vprof_lane lane)
{
   bool is_index = lane == VPROF_LANE_INDEX, of_guest = lane == VPROF_LANE_GUEST;
   struct vprof_cursor cursor;

   for (vprof_context_read(scan->context, lane, &cursor); !cursor.ended;
        vprof_cursor_step(&cursor)) {
      if (is_index && cursor.record.type == VPROF_RECORD_CHUNK) {
         of_guest = cursor.record.chunk.lane == VPROF_LANE_GUEST;
         scan_chunk(scan->context, &cursor.record.chunk);
      } else {
         (of_guest ? scan_guest : scan_host)(scan, &cursor.record);
      }
   }
   vprof_cursor_finish(&cursor);
}

/* The file was closed without the context's help. Each such submit had a sample at the least. */
static void
count_undrained(const struct scan *scan, const struct vprof_lane_index *host)
{
   struct vprof_recorded_context *context = scan->context;
   const char *timing = vprof_side_info(&context->host, "gpu_timing");
   uint64_t counted = scan->settled;
   struct vprof_cursor cursor;

   if (!vprof_side_info(&context->guest, "undrained") || !timing || !strcmp(timing, "off"))
      return;
   for (vprof_lane_read_from(host, vprof_index_find_position(host, vprof_position(counted, 0)),
                             NULL, &cursor);
        !cursor.ended; vprof_cursor_step(&cursor)) {
      if (cursor.record.type == VPROF_RECORD_COMMAND && cursor.record.command.draws &&
          vprof_position_submit(cursor.record.position) > counted) {
         counted = vprof_position_submit(cursor.record.position);
         context->samples[VPROF_SAMPLE_UNFINISHED]++;
      }
   }
   vprof_cursor_finish(&cursor);
}

static void
scan_lanes(struct vprof_recorded_context *context, const struct vprof_lanes *lanes)
{
   g_autoptr(GArray) pings = g_array_new(false, false, sizeof(struct vprof_ping));
   g_autoptr(GArray) pongs = g_array_new(false, false, sizeof(struct vprof_pong));
   struct scan scan = {.context = context, .pings = pings, .pongs = pongs};
   bool indexed = lanes->of[VPROF_LANE_GUEST].ends;

   if (indexed)
      scan_lane(&scan, VPROF_LANE_INDEX);
   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++) {
      if (!indexed)
         scan_lane(&scan, lane);
      context->truncated |= lanes->of[lane].file && !lanes->of[lane].closed;
   }
   context->truncated |= context->damaged_stretches > 0;
   context->cut_short =
      context->guest.present && !context->damaged_stretches && !lanes->of[VPROF_LANE_GUEST].closed;
   count_undrained(&scan, &lanes->of[VPROF_LANE_HOST]);
   vprof_context_align(context, pings, pongs);
}

static void
scan_launch(struct vprof_recorded_context *context)
{
   struct vprof_cursor cursor;

   for (vprof_context_read(context, VPROF_LANE_LAUNCH, &cursor); !cursor.ended;
        vprof_cursor_step(&cursor))
      scan_note(context, &context->launch, &cursor.record);
   vprof_cursor_finish(&cursor);

   uint64_t run = vprof_side_number(&context->launch, "run");
   context->run = run < VPROF_MAX_RUNS ? run : 0;
   context->ending = vprof_ending_read(context);
}

static int
info_word(const struct vprof_side *side, const char *key, const char *const *words, int fallback)
{
   const char *text = vprof_side_info(side, key);
   int index = text ? vprof_find_word(words, text) : -1;

   return index < 0 ? fallback : index;
}

static void
add_host_frame(void *data, const struct vprof_frame *frame)
{
   struct scan *scan = data;
   GArray *frames = scan->context->frames;
   bool switched = frames->len && frame->stubbing.stubs != scan->stubs;

   if (switched)
      g_array_index(frames, struct vprof_frame_time, frames->len - 1).by_switch = true;
   scan->stubs = frame->stubbing.stubs;
   g_array_append_vals(
      frames,
      &(struct vprof_frame_time){frame->number, frame->frame_ns, .by_switch = switched,
                                 .idle_percent =
                                    percent_of(frame->shares_ns[VPROF_LIMIT_APP], frame->frame_ns)},
      1);
}

/* Whether it is the last part of the command's first word. */
static bool
begins_command(const char *name, const char *command)
{
   g_autofree char *first = g_strndup(command, strcspn(command, " "));

   return !strcmp(basename(first), name);
}

/* Some programs write their arguments over their name. The executable's is then the one to go by.
 * vtest's server is told only the first, and cannot know what it holds.
 */
static const char *
name_of(const struct vprof_recorded_context *context)
{
   const char *name = context->guest.present ? vprof_side_info(&context->guest, "name")
                                             : vprof_side_info(&context->host, "program");
   const char *executable = vprof_side_info(&context->guest, "executable");
   bool is_sure = executable && strcmp(executable, "exe") != 0;

   if (is_sure && !context->is_replay && name &&
       (vprof_is_anonymous() || !*name || !begins_command(name, context->program)))
      return executable;
   if (vprof_is_anonymous() && !context->guest.present && name && !vprof_is_display_server(name) &&
       !g_strcmp0(vprof_side_info(&context->host, "vmm"), "virgl_test_server"))
      return "program";

   const char *text = name ? name : vprof_side_info(&context->guest, "command");
   if (!text || !*text)
      return context->name;

   const char *end =
      strstr(text, name && (context->is_replay || !vprof_is_anonymous()) ? " -" : " ");
   g_autofree char *path = g_strndup(text, end ? (size_t)(end - text) : strlen(text));
   return vprof_intern_string(strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
}

static void
read_info(struct vprof_recorded_context *context)
{
   const char *command = vprof_side_info(&context->guest, "command");
   const char *name = command ? command : vprof_side_info(&context->host, "program");
   uint64_t index = context->guest.present ? vprof_side_number(&context->guest, "context")
                                           : vprof_side_number(&context->host, "number");

   context->program = name && *name ? name : context->program;
   context->is_replay =
      g_regex_match_simple("^(\\S*/)?e?glretrace ", context->program, G_REGEX_RAW, 0);
   context->name = name_of(context);
   context->pid = vprof_side_number(&context->guest, "pid");
   context->index = index != VPROF_NONE ? index : context->index;
   context->level =
      (enum vprof_level)info_word(&context->guest, "record", vprof_level_words, VPROF_LEVEL_CALLS);
   context->timing = (enum vprof_timing)info_word(&context->host, "gpu_timing", vprof_timing_words,
                                                  VPROF_TIMING_OFF);
   context->timed_by_guest =
      !context->host.present && vprof_side_info(&context->guest, VPROF_OWN_TIMING_KEY);
   if (context->timed_by_guest) {
      context->timing = (enum vprof_timing)info_word(&context->guest, VPROF_OWN_TIMING_KEY,
                                                     vprof_timing_words, VPROF_TIMING_OFF);
      context->method = (enum vprof_method)info_word(&context->guest, VPROF_OWN_METHOD_KEY,
                                                     vprof_method_words, VPROF_METHOD_ENDS);
      context->host_busy_ns = 0;
   }
   /* Before format 1.4 the option alone says. */
   int chosen = info_word(&context->guest, "frame_on", vprof_frame_on_words, VPROF_FRAME_ON_AUTO);
   if (chosen != VPROF_FRAME_ON_AUTO && context->frame_on == VPROF_FRAME_ON_SWAP)
      context->frame_on = (enum vprof_frame_on)chosen;
   context->host_overhead_ns += vprof_value_or_0(vprof_side_mean_overhead_ns(&context->host)) *
                                vprof_minus(context->frames->len, 1);
   context->slow_ns = vprof_side_number(&context->guest, "keep_slower_than_ns");
   context->has_device = !g_strcmp0(vprof_side_info(&context->guest, "transport"), "device");
   context->has_counters = vprof_side_number(&context->host, "counters") == 1;
   context->times_cpu = context->guest.present;
   context->times_gpu = context->timing != VPROF_TIMING_OFF;
}

void
vprof_context_scan(struct vprof_recorded_context *context)
{
   const struct vprof_lanes *lanes = context->data;

   context->stream = lanes->id;
   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_LANE_COUNT; lane++)
      context->lanes |= lanes->of[lane].file ? 1u << lane : 0;
   context->guest.present = vprof_context_has_lane(context, VPROF_LANE_GUEST);
   context->host.present = vprof_context_has_lane(context, VPROF_LANE_HOST);
   context->launch.present = vprof_context_has_lane(context, VPROF_LANE_LAUNCH);

   scan_launch(context);
   scan_lanes(context, lanes);
   read_info(context);
   if (!context->guest.present && context->host.present)
      vprof_walk(context, &(struct vprof_visitor){.frame = add_host_frame,
                                                  .data = &(struct scan){.context = context}});
}
