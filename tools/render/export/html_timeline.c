/* SPDX-License-Identifier: MIT */

#include "html_timeline.h"

#include <inttypes.h>

#include "analysis/stalls.h"
#include "analysis/views/columns.h"
#include "model/symbols.h"

struct frame_start {
   uint64_t frame, ns;
};

struct span_row {
   uint64_t start, duration, call;
   const char *name;
   uint64_t submit, bytes;
};

struct drawn_call {
   struct vprof_call call;
   const char *why, *backtrace, *host_reason;
   uint64_t ours, guest_compile_ns, paths;
   uint64_t entries[VPROF_HTML_RANKINGS];
};

struct drawn_frame {
   struct vprof_frame frame;
   const char *stubs;
   uint64_t timed, kept, paths, sampled[VPROF_CPU_SIDES];
   struct vprof_metrics capped; /* as its shares are if its phase turns out to have a cap */
};

struct path_row {
   uint64_t frame, path, ns;
};

#define ROW struct path_row
static const struct vprof_column path_columns[] = {
   NUMBER("frame", frame),
   NUMBER("path", path),
   NUMBER("ns", ns),
   {0},
};
#undef ROW

#define ROW struct span_row
#define SPAN_COLUMNS \
   NUMBER("start", start), NUMBER("duration", duration), TEXT("name", name), NUMBER("call", call)
static const struct vprof_column span_columns[] = {SPAN_COLUMNS, {0}};
static const struct vprof_column submit_columns[] = {
   SPAN_COLUMNS,
   NUMBER("submit", submit),
   NUMBER("bytes", bytes),
   {0},
};
#undef ROW

#define ROW struct drawn_call
static const struct vprof_column call_columns[VPROF_MAX_PACKED] = {
   NUMBER("frame", call.frame),
   NUMBER("call", call.sequence),
   NUMBER("gl_call", call.gl_call),
   TEXT("name", call.name),
   TEXT("gl_name", call.gl_name),
   NUMBER("program", call.program.name),
   TEXT("hash", call.program.hash),
   TEXT("label", call.program.label),
   TEXT("group", call.group),
   TEXT("target", call.target),
   TEXT("object", call.object),
   NUMBER("pass", call.pass),
   NUMBER("draws", call.draws),
   NUMBER("bytes", call.bytes),
   NUMBER("wait_ns", call.wait_ns),
   NUMBER("host_blocked_ns", call.host.blocked_ns),
   NUMBER("host_compile_ns", call.host.compile_ns),
   NUMBER("estimated_ns", call.host.estimated_ns),
   NUMBER("guest_compile_ns", guest_compile_ns),
   COST_COLUMNS(call),
   COUNTER_COLUMNS(call.counts),
   TEXT("why", why),
   TEXT("backtrace", backtrace),
   TEXT("host_reason", host_reason),
   NUMBER("ours", ours),
   NUMBER("paths", paths),
   NUMBER("in_programs", entries[VPROF_HTML_PROGRAMS]),
   NUMBER("in_stalls", entries[VPROF_HTML_STALLS]),
   NUMBER("in_functions", entries[VPROF_HTML_FUNCTIONS]),
   NUMBER("in_groups", entries[VPROF_HTML_GROUPS]),
};
#undef ROW

#define ROW                    struct drawn_frame
#define METRIC(NAME, key, ...) NUMBER(#key, frame.key),
#define SHARE(name, word)      NUMBER("share_" #name, frame.shares_ns[VPROF_LIMIT_##name]),
static const struct vprof_column frame_columns[VPROF_MAX_PACKED] = {
   NUMBER("frame", frame.number),
   NUMBER("timed", timed),
   NUMBER("kept", kept),
   NUMBER("paths", paths),
   TEXT("stubs", stubs),
   NUMBER("sampled_guest", sampled[VPROF_CPU_GUEST]),
   NUMBER("sampled_host", sampled[VPROF_CPU_HOST]),
   NUMBER("capped_IDLE", capped.shares_ns[VPROF_LIMIT_IDLE]),
   NUMBER("capped_SYNC", capped.shares_ns[VPROF_LIMIT_SYNC]),
   NUMBER("capped_PRESENT", capped.shares_ns[VPROF_LIMIT_PRESENT]),
   NUMBER("capped_CAPPED", capped.shares_ns[VPROF_LIMIT_CAPPED]),
   VPROF_FRAME_METRICS(METRIC) VPROF_LIMITS(SHARE){0},
};
#undef ROW

static void
add_call(struct vprof_html_timeline *timeline, const struct vprof_call *call)
{
   struct drawn_call row = {
      .call = *call,
      .why = vprof_call_stalled(call) ? vprof_stall_why(call) : NULL,
      .backtrace = vprof_stack_whole(call->stack),
      .host_reason = vprof_host_reason_words[call->host_reason],
      .ours = vprof_kind_is_ours(call->kind),
      .guest_compile_ns = vprof_totals_of(call).guest_compile_ns,
      .paths = timeline->summary->slow_paths.of_call,
   };

   memcpy(row.entries, timeline->rankings->entries_of_call, sizeof(row.entries));
   vprof_packed_add(&timeline->calls, &row);
   timeline->last_call = call->sequence;
}

static void
add_frame(struct vprof_html_timeline *timeline, const struct vprof_span *span)
{
   const struct vprof_frame *frame = span->frame;
   struct drawn_frame row = {
      .frame = *frame,
      .stubs = vprof_stubs_text(frame->stubbing.stubs),
      .timed = vprof_timed_frames_find(&timeline->timed, frame->number) != VPROF_NONE,
      .kept = !frame->thinned,
      .paths = timeline->summary->slow_paths.of_frame,
      .sampled = {frame->sampled[VPROF_CPU_GUEST], frame->sampled[VPROF_CPU_HOST]},
      .capped = frame->metrics,
   };

   for (unsigned path = 0; path < VPROF_SLOW_PATH_COUNT; path++) {
      if (row.paths & 1u << path)
         vprof_packed_add(&timeline->slow_paths,
                          &(struct path_row){frame->number, path,
                                             timeline->summary->slow_paths.of_frame_ns[path]});
   }
   vprof_cap_charge(&row.capped);
   vprof_packed_add(&timeline->frames, &row);
   g_array_append_vals(timeline->starts, &(struct frame_start){frame->number, span->start_ns}, 1);
   if (timeline->spans > timeline->most_spans && timeline->last_whole == VPROF_NONE)
      timeline->last_whole = frame->number;
}

/* One frame may be endless. */
static bool
is_far_over(const struct vprof_html_timeline *timeline)
{
   return timeline->spans > 2 * timeline->most_spans;
}

static void
add_span(void *data, const struct vprof_span *span)
{
   struct vprof_html_timeline *timeline = data;

   if (span->frame)
      add_frame(timeline, span);
   else if (timeline->last_whole != VPROF_NONE || is_far_over(timeline))
      return;
   if (span->call && span->call->sequence != timeline->last_call)
      add_call(timeline, span->call);
   if (!timeline->spans++)
      timeline->origin_ns = span->start_ns;

   vprof_packed_add(&timeline->tracks[span->track],
                    &(struct span_row){span->start_ns - timeline->origin_ns, span->duration_ns,
                                       span->call ? timeline->calls.rows - 1 : VPROF_NONE,
                                       span->name, span->submit, span->bytes});
}

struct vprof_visitor
vprof_html_timeline_begin(struct vprof_html_timeline *timeline, const struct vprof_summary *summary,
                          const struct vprof_html_rankings *rankings, struct vprof_texts *texts,
                          uint64_t most_spans)
{
   *timeline = (struct vprof_html_timeline){
      .summary = summary,
      .rankings = rankings,
      .calls = {.columns = call_columns, .texts = texts},
      .frames = {.columns = frame_columns, .texts = texts},
      .slow_paths = {.columns = path_columns, .texts = texts},
      .starts = g_array_new(false, false, sizeof(struct frame_start)),
      .last_call = VPROF_NONE,
      .most_spans = most_spans,
      .last_whole = VPROF_NONE,
   };
   for (unsigned i = 0; i < VPROF_TRACK_COUNT; i++) {
      bool of_submits = i == VPROF_TRACK_SUBMITS || i == VPROF_TRACK_HOST_SUBMITS;

      timeline->tracks[i] = (struct vprof_packed){
         .columns = of_submits ? submit_columns : span_columns, .texts = texts};
   }
   vprof_timed_frames_init(&timeline->timed, summary->context, summary->range);
   return vprof_spans_visitor(summary->context, vprof_spans_clock(summary->profile), summary->range,
                              add_span, timeline);
}

uint64_t
vprof_html_timeline_start_ns(const struct vprof_html_timeline *timeline, uint64_t frame)
{
   unsigned index;

   return g_array_binary_search(timeline->starts, &frame, vprof_value_compare, &index)
             ? g_array_index(timeline->starts, struct frame_start, index).ns
             : VPROF_NONE;
}

void
vprof_html_timeline_end(struct vprof_html_timeline *timeline, json_t *object, GPtrArray *notes)
{
   json_t *tracks = vprof_json_put(object, "tracks", json_object());

#define X(name, word) \
   vprof_json_put(tracks, word, vprof_packed_end(&timeline->tracks[VPROF_TRACK_##name]));
   VPROF_TRACKS(X)
#undef X
   vprof_json_put(object, "calls", vprof_packed_end(&timeline->calls));
   vprof_json_put(object, "frames", vprof_packed_end(&timeline->frames));
   vprof_json_put(object, "slow_paths", vprof_packed_end(&timeline->slow_paths));
   vprof_json_put_number(object, "last_with_calls", timeline->last_whole);
   vprof_timed_frames_finish(&timeline->timed);
   g_array_unref(timeline->starts);

   if (timeline->last_whole != VPROF_NONE)
      vprof_note(notes,
                 "The timeline has calls only up to frame %" PRIu64
                 ". --frames picks another stretch.",
                 timeline->last_whole);
   else if (is_far_over(timeline))
      vprof_note(notes, "The timeline has only the first calls.");
}
