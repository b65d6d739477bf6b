/* SPDX-License-Identifier: MIT */

/* Gathers all that the report's page draws. page/src/data.ts has the same shapes. */

#include "export.h"

#include "analysis/stalls.h"
#include "analysis/timed_frames.h"
#include "analysis/views/columns.h"
#include "html_contents.h"
#include "model/spans.h"
#include "model/symbols.h"
#include "packed.h"
#include "page.h"
#include "render/metrics_text.h"
#include "render/summary_output.h"

/* A browser holds about 40 bytes for each. Past this, whole frames have only their totals. */
#define MAX_SPANS 6000000

struct span_row {
   uint64_t start, duration, kind, call;
   const char *name;
};

struct call_row {
   struct vprof_call call;
   const char *why, *backtrace;
   uint64_t ours;
};

struct frame_row {
   struct vprof_frame frame;
   const char *limit, *stubs;
   uint64_t timed;
};

#define NUMBER(name, member) COLUMN(name, ID, member, 0)
#define TEXT(name, member)   COLUMN(name, TEXT, member, 0)

#define ROW struct span_row
static const struct vprof_column span_columns[] = {
   NUMBER("start", start), NUMBER("duration", duration), TEXT("name", name),
   NUMBER("kind", kind),   NUMBER("call", call),         {0},
};
#undef ROW

#define ROW struct call_row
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
   COST_COLUMNS(call),
   COUNTER_COLUMNS(call.counts),
   TEXT("why", why),
   TEXT("backtrace", backtrace),
   NUMBER("ours", ours),
};
#undef ROW

#define ROW               struct frame_row
#define SHARE(name, word) NUMBER("share_" #name, frame.shares_ns[VPROF_LIMIT_##name]),
static const struct vprof_column frame_columns[VPROF_MAX_PACKED] = {
   NUMBER("frame", frame.number), NUMBER("timed", timed),       TEXT("limit", limit),
   TEXT("stubs", stubs),          NUMBER("draws", frame.draws), COST_COLUMNS(frame),
   VPROF_LIMITS(SHARE){0},
};
#undef ROW

struct gatherer {
   struct vprof_texts texts;
   struct vprof_packed tracks[VPROF_TRACK_COUNT], calls, frames;
   struct vprof_timed_frames timed;
   struct vprof_pass_builder passes;
   json_t *untimed_passes;
   uint64_t origin_ns, last_call, spans;
   uint64_t last_whole; /* the last frame that has its spans, or VPROF_NONE while all have */
};

static void
add_pass(void *data, const struct vprof_pass *pass)
{
   struct gatherer *gatherer = data;

   if (pass->totals.gpu_ns == VPROF_NONE && pass->context->timing == VPROF_TIMING_PASS)
      vprof_json_put_number(gatherer->untimed_passes, NULL, gatherer->passes.number);
}

static void
add_call(struct gatherer *gatherer, const struct vprof_call *call)
{
   struct call_row row = {*call, vprof_call_stalled(call) ? vprof_stall_why(call) : NULL,
                          vprof_stack_whole(call->stack), vprof_kind_is_ours(call->kind)};

   vprof_packed_add(&gatherer->calls, &row);
   vprof_pass_builder_add(&gatherer->passes, call);
   gatherer->last_call = call->sequence;
}

static void
add_frame(struct gatherer *gatherer, const struct vprof_frame *frame)
{
   struct frame_row row = {*frame, vprof_limit_word(vprof_metrics_limit(&frame->metrics)),
                           vprof_stubs_text(frame->stubbing.stubs),
                           vprof_timed_frames_find(&gatherer->timed, frame->number) != VPROF_NONE};

   vprof_packed_add(&gatherer->frames, &row);
   if (gatherer->spans > MAX_SPANS && gatherer->last_whole == VPROF_NONE)
      gatherer->last_whole = frame->number;
}

static void
add_span(void *data, const struct vprof_span *span)
{
   struct gatherer *gatherer = data;

   if (span->frame)
      add_frame(gatherer, span->frame);
   else if (gatherer->last_whole != VPROF_NONE || gatherer->spans > 2 * (uint64_t)MAX_SPANS)
      return;
   if (span->call && span->call->sequence != gatherer->last_call)
      add_call(gatherer, span->call);
   if (!gatherer->spans++)
      gatherer->origin_ns = span->start_ns;

   vprof_packed_add(
      &gatherer->tracks[span->track],
      &(struct span_row){span->start_ns - gatherer->origin_ns, span->duration_ns, span->kind,
                         span->call ? gatherer->calls.rows - 1 : VPROF_NONE, span->name});
}

static void
begin_timeline(struct gatherer *gatherer, json_t *root, const struct vprof_selection *selection)
{
   *gatherer = (struct gatherer){
      .texts = {g_hash_table_new(NULL, NULL), vprof_json_put(root, "texts", json_array())},
      .calls = {.columns = call_columns, .texts = &gatherer->texts},
      .frames = {.columns = frame_columns, .texts = &gatherer->texts},
      .passes = {.visit = add_pass, .data = gatherer},
      .untimed_passes = vprof_json_put(root, "untimed_passes", json_array()),
      .last_call = VPROF_NONE,
      .last_whole = VPROF_NONE,
   };
   for (unsigned i = 0; i < VPROF_TRACK_COUNT; i++)
      gatherer->tracks[i] =
         (struct vprof_packed){.columns = span_columns, .texts = &gatherer->texts};
   vprof_timed_frames_init(&gatherer->timed, selection->contexts[0], selection->frames);
}

static void
end_timeline(struct gatherer *gatherer, json_t *root, GPtrArray *notes)
{
   json_t *tracks = vprof_json_put(root, "tracks", json_object());

#define X(name, word) \
   vprof_json_put(tracks, word, vprof_packed_end(&gatherer->tracks[VPROF_TRACK_##name]));
   VPROF_TRACKS(X)
#undef X
   vprof_json_put(root, "calls", vprof_packed_end(&gatherer->calls));
   vprof_json_put(root, "frames", vprof_packed_end(&gatherer->frames));
   vprof_pass_builder_flush(&gatherer->passes);
   vprof_timed_frames_finish(&gatherer->timed);

   if (gatherer->last_whole != VPROF_NONE)
      vprof_note(notes,
                 "The timeline has calls only up to frame %" PRIu64
                 ". --frames picks another stretch.",
                 gatherer->last_whole);
   else if (gatherer->spans > 2 * (uint64_t)MAX_SPANS)
      vprof_note(notes, "The timeline has only the first calls.");
}

struct table {
   const struct vprof_column *columns;
   json_t *rows;
};

static void
add_row(void *data, const void *row)
{
   struct table *table = data;

   json_array_append_new(table->rows, vprof_row_json(table->columns, row));
}

/* Returns how many views the page has. */
static unsigned
begin_tables(json_t *root, struct table *tables, struct vprof_filler *fillers)
{
   json_t *list = vprof_json_put(root, "tables", json_array());
   unsigned count = 0;

   for (unsigned i = 0; i < VPROF_VIEW_COUNT; i++) {
      const struct vprof_view *view = vprof_views[i];

      if (!view->page.title)
         continue;
      tables[count] = (struct table){view->columns, json_array()};
      fillers[count] =
         (struct vprof_filler){.view = view, .sink = add_row, .sink_data = &tables[count]};
      vprof_json_put(list, NULL,
                     json_pack("{ss ss ss ss so}", "by", vprof_view_words[i], "title",
                               view->page.title, "hint", view->page.hint, "columns",
                               view->page.columns, "rows", tables[count].rows));
      count++;
   }
   return count;
}

static void
put_field(json_t *fields, const char *heading, GString *list)
{
   vprof_json_put(fields, NULL, json_pack("[ss]", heading, list->str));
   g_string_free(list, true);
}

static void
put_summary(json_t *root, const struct vprof_summary *summary)
{
   const struct vprof_recorded_context *context = summary->context;
   const struct vprof_metric_sums *sums = &summary->sums;
   json_t *mean = vprof_json_put(root, "mean_frame", json_array());

   put_field(mean, "A mean frame", vprof_amounts_list(sums));
   put_field(mean, "Guest", vprof_times_list(sums, VPROF_METRIC_GROUP_GUEST_BUDGET));
   put_field(mean, "Kernel", vprof_times_list(sums, VPROF_METRIC_GROUP_KERNEL));
   put_field(mean, "Between",
             vprof_between_list(sums, context->guest.present, context->has_device));
   put_field(mean, "Host", vprof_times_list(sums, VPROF_METRIC_GROUP_HOST_BUDGET));
   put_field(vprof_json_put(root, "trust", vprof_summary_trust(summary, true)), "Cost",
             vprof_summary_overhead(summary));

   vprof_summary_put_contexts(
      vprof_json_put(root, "summary", vprof_summary_json(summary, VPROF_PAGE_ROWS)),
      summary->profile);
   vprof_json_put_number(root, "ranked_frames", summary->ranked_frames);
   vprof_json_put_number(root, "ranked_gpu_frames", summary->ranked_gpu_frames);
}

bool
vprof_html_write(FILE *out, const struct vprof_selection *selection, GPtrArray *notes,
                 GError **error)
{
   g_autoptr(GPtrArray) omissions = g_ptr_array_new_with_free_func(g_free);
   json_auto_t *root = json_object();
   struct table tables[VPROF_VIEW_COUNT];
   struct vprof_filler fillers[VPROF_VIEW_COUNT];
   struct vprof_summary summary;
   struct gatherer gatherer;
   struct vprof_visitor spans =
      vprof_spans_visitor(selection->contexts[0], vprof_spans_clock(selection->profile),
                          selection->frames, add_span, &gatherer);

   begin_timeline(&gatherer, root, selection);
   vprof_views_fill(fillers, begin_tables(root, tables, fillers), selection, &summary, &spans);
   end_timeline(&gatherer, root, omissions);
   if (selection->whole_run)
      vprof_summary_add_other_phases(&summary);
   put_summary(root, &summary);
   vprof_summary_finish(&summary);

   vprof_json_put(root, "contents",
                  vprof_html_contents(selection, gatherer.texts.places, omissions));
   g_hash_table_unref(gatherer.texts.places);
   vprof_json_put(root, "omissions", vprof_json_texts(omissions));
   g_ptr_array_extend_and_steal(notes, g_steal_pointer(&omissions));
   return vprof_page_write(out, "report", root, error);
}
