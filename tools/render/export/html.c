/* SPDX-License-Identifier: MIT */

/* Gathers all that the report's page draws. page/src/data.ts has the same shapes. */

#include "export.h"

#include <inttypes.h>

#include "analysis/passes.h"
#include "analysis/stalls.h"
#include "analysis/timed_frames.h"
#include "columns.h"
#include "html_contents.h"
#include "model/spans.h"
#include "model/symbols.h"
#include "page.h"
#include "render/summary_output.h"
#include "util/intern.h"
#include "util/text.h"

/* A browser holds about 40 bytes for each. Past this, whole frames have only their figures. */
#define MAX_SPANS 6000000

static const char *const span_names[] = {"start", "duration", "name", "kind", "call", NULL};
static const char *const call_names[] = {
   "frame",    "call",    "gl_call",         "name",   "gl_name", "program",   "hash",
   "label",    "group",   "target",          "object", "pass",    "draws",     "bytes",
   "guest_ns", "wait_ns", "host_ns",         "gpu_ns", "why",     "backtrace", "vertices",
   "pixels",   "ours",    "host_blocked_ns", NULL};
static const char *const frame_names[] = {"frame",
                                          "timed",
                                          "limit",
                                          "stubs",
                                          "draws",
                                          "guest_ns",
                                          "host_ns",
                                          "gpu_ns",
#define X(name, word) "share_" #name,
                                          VPROF_LIMITS(X)
#undef X
                                             NULL};
#define FRAME_FIGURES (G_N_ELEMENTS(frame_names) - 1 - VPROF_LIMIT_COUNT)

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
   struct vprof_texts *texts = &gatherer->texts;
   bool stalled = vprof_call_stalled(call);
   const char *why = stalled ? vprof_limit_word(vprof_stall_limit(
                                  call->context, call->cause, call->wait_ns, &call->during_wait))
                             : NULL;
   const uint64_t row[] = {
      call->frame,
      call->sequence,
      call->gl_call,
      vprof_texts_place(texts, call->name),
      vprof_texts_place(texts, call->gl_name),
      call->program.name,
      vprof_texts_place(texts, call->program.hash),
      vprof_texts_place(texts, call->program.label),
      vprof_texts_place(texts, call->group),
      vprof_texts_place(texts, call->target),
      vprof_texts_place(texts, call->object),
      call->pass,
      call->draws,
      call->bytes,
      call->guest_ns,
      call->wait_ns,
      call->host_ns,
      call->gpu_ns,
      vprof_texts_place(texts, why),
      vprof_texts_place(texts, vprof_stack_whole(call->stack)),
      call->counts.vertices,
      call->counts.pixels,
      vprof_kind_is_ours(call->kind),
      call->host.blocked_ns,
   };
   G_STATIC_ASSERT(G_N_ELEMENTS(row) == G_N_ELEMENTS(call_names) - 1);

   vprof_packed_add(&gatherer->calls, row);
   vprof_pass_builder_add(&gatherer->passes, call);
   gatherer->last_call = call->sequence;
}

static void
add_frame(struct gatherer *gatherer, const struct vprof_frame *frame)
{
   uint32_t stubs = frame->stubbing.stubs;
   uint64_t row[G_N_ELEMENTS(frame_names)] = {
      frame->number,
      vprof_timed_frames_find(&gatherer->timed, frame->number) != VPROF_NONE,
      vprof_texts_place(&gatherer->texts, vprof_limit_word(vprof_budget_limit(&frame->budget))),
      vprof_texts_place(&gatherer->texts,
                        stubs ? vprof_intern_string(vprof_stub_list(stubs).text) : NULL),
      frame->draws,
      frame->guest_ns,
      frame->host_ns,
      frame->gpu_ns,
   };

   memcpy(row + FRAME_FIGURES, frame->budget.shares_ns, sizeof(frame->budget.shares_ns));
   vprof_packed_add(&gatherer->frames, row);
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

   vprof_packed_add(&gatherer->tracks[span->track],
                    (uint64_t[]){span->start_ns - gatherer->origin_ns, span->duration_ns,
                                 vprof_texts_place(&gatherer->texts, span->name), span->kind,
                                 span->call ? gatherer->calls.rows - 1 : VPROF_NONE});
}

static void
put_timeline(json_t *root, const struct vprof_selection *selection, GPtrArray *notes)
{
   static const char *const track_words[] = {
#define X(name, word) word,
      VPROF_TRACKS(X)
#undef X
   };
   g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
   struct gatherer gatherer = {
      .texts = {places, vprof_json_put(root, "texts", json_array())},
      .calls.names = call_names,
      .frames.names = frame_names,
      .passes = {.visit = add_pass, .data = &gatherer},
      .untimed_passes = vprof_json_put(root, "untimed_passes", json_array()),
      .last_call = VPROF_NONE,
      .last_whole = VPROF_NONE,
   };

   for (unsigned i = 0; i < VPROF_TRACK_COUNT; i++)
      gatherer.tracks[i].names = span_names;
   vprof_timed_frames_init(&gatherer.timed, selection->contexts[0], selection->frames);
   vprof_spans_visit(selection->contexts[0], vprof_spans_clock(selection->profile),
                     selection->frames, add_span, &gatherer);
   vprof_pass_builder_flush(&gatherer.passes);
   vprof_timed_frames_finish(&gatherer.timed);

   json_t *tracks = vprof_json_put(root, "tracks", json_object());
   for (unsigned i = 0; i < VPROF_TRACK_COUNT; i++)
      vprof_json_put(tracks, track_words[i], vprof_packed_end(&gatherer.tracks[i]));
   vprof_json_put(root, "calls", vprof_packed_end(&gatherer.calls));
   vprof_json_put(root, "frames", vprof_packed_end(&gatherer.frames));

   if (gatherer.last_whole != VPROF_NONE)
      g_ptr_array_add(notes, g_strdup_printf("The timeline has calls only up to frame %" PRIu64
                                             ". --frames picks another stretch.",
                                             gatherer.last_whole));
   else if (gatherer.spans > 2 * (uint64_t)MAX_SPANS)
      g_ptr_array_add(notes, g_strdup("The timeline has only the first calls."));
}

static void
add_function(void *rows, const void *row)
{
   json_array_append_new(rows, vprof_row_json(vprof_view_function.columns, row));
}

static json_t *
functions_json(const struct vprof_selection *selection)
{
   const struct vprof_view *view = &vprof_view_function;
   json_t *rows = json_array();
   struct vprof_table *table =
      vprof_table_begin(NULL, view->columns, view->row_size,
                        &(struct vprof_table_options){.sink = add_function, .sink_data = rows});

   view->fill(table, &(struct vprof_selection){selection->profile, selection->contexts, 1,
                                               selection->frames});
   vprof_table_end(table);
   return rows;
}

static void
put_summary(json_t *root, const struct vprof_selection *selection)
{
   struct vprof_summary summary;

   vprof_summary_init(&summary, selection->profile, selection->contexts[0], selection->frames);
   vprof_summary_put_contexts(
      vprof_json_put(root, "summary", vprof_summary_json(&summary, VPROF_PAGE_ROWS)),
      selection->profile);
   vprof_json_put_number(root, "ranked_frames", summary.ranked_frames);
   vprof_json_put_number(root, "ranked_gpu_frames", summary.ranked_gpu_frames);
   vprof_summary_finish(&summary);
}

bool
vprof_html_write(FILE *out, const struct vprof_selection *selection, GPtrArray *notes,
                 GError **error)
{
   g_autoptr(GPtrArray) omissions = g_ptr_array_new_with_free_func(g_free);
   json_auto_t *root = json_object();

   put_summary(root, selection);
   put_timeline(root, selection, omissions);
   vprof_json_put(root, "functions", functions_json(selection));
   vprof_json_put(root, "contents", vprof_html_contents(selection, omissions));
   vprof_json_put(root, "omissions", vprof_json_texts(omissions));
   g_ptr_array_extend_and_steal(notes, g_steal_pointer(&omissions));
   return vprof_page_write(out, "report", root, error);
}
