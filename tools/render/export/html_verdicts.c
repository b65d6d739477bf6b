/* SPDX-License-Identifier: MIT */

#include "html_verdicts.h"

#include "analysis/views/views.h"
#include "render/findings_output.h"
#include "render/metrics_text.h"
#include "render/summary_output.h"

/* A phase with less than this part of the time has only the figures that the page works out. */
#define LEAST_PHASE 50

struct summarised_phase {
   uint64_t number;
   struct vprof_summary *summary;
   struct vprof_visitor visitor;
};

static const struct vprof_visitor *
visitor_for(const GArray *phases, uint64_t frame)
{
   for (unsigned i = 0; i < phases->len; i++) {
      const struct summarised_phase *phase = &g_array_index(phases, struct summarised_phase, i);

      if (vprof_frame_range_has(phase->summary->range, frame))
         return &phase->visitor;
   }
   return NULL;
}

#define PASS_ON(event, type, frame)                                      \
   static void pass_on_##event(void *phases, const struct type *what)    \
   {                                                                     \
      const struct vprof_visitor *to = visitor_for(phases, what->frame); \
      if (to)                                                            \
         to->event(to->data, what);                                      \
   }

PASS_ON(call, vprof_call, frame)
PASS_ON(frame, vprof_frame, number)
PASS_ON(sample, vprof_cpu_sample, frame)
PASS_ON(slow_path, vprof_slow_path_news, frame)

static uint64_t
length_ns(const struct vprof_recorded_context *context, struct vprof_frame_range range)
{
   struct vprof_timed_frames timed;

   vprof_timed_frames_init(&timed, context, range);

   uint64_t ns = timed.numbers->len * vprof_value_or_0(timed.mean_ns);
   vprof_timed_frames_finish(&timed);
   return ns;
}

struct vprof_visitor
vprof_html_verdicts_begin(struct vprof_html_verdicts *verdicts, const struct vprof_summary *summary)
{
   const struct vprof_recorded_context *context = summary->context;
   uint64_t least_ns = length_ns(context, summary->range) / LEAST_PHASE;

   verdicts->phases = g_array_new(false, false, sizeof(struct summarised_phase));
   for (unsigned i = 0; context->phases->len > 1 && i < context->phases->len; i++) {
      struct vprof_frame_range range = g_array_index(context->phases, struct vprof_frame_range, i);

      range = (struct vprof_frame_range){MAX(range.first, summary->range.first),
                                         MIN(range.last, summary->range.last)};
      if (length_ns(context, range) <= least_ns)
         continue;

      struct summarised_phase phase = {context->first_phase + i,
                                       .summary = g_new(struct vprof_summary, 1)};
      phase.visitor = vprof_summary_visitor(phase.summary, summary->profile, context, range);
      g_array_append_val(verdicts->phases, phase);
   }
   return (struct vprof_visitor){.call = pass_on_call,
                                 .frame = pass_on_frame,
                                 .sample = pass_on_sample,
                                 .slow_path = pass_on_slow_path,
                                 .data = verdicts->phases};
}

/* Frees them. */
static json_t *
findings_json(GArray *findings, const struct vprof_recorded_context *context)
{
   json_t *rows = vprof_findings_json(findings, context);

   for (unsigned i = 0; i < findings->len; i++) {
      const struct vprof_finding *finding = &g_array_index(findings, struct vprof_finding, i);

      vprof_json_put_number(json_array_get(rows, i), "path", finding->path);
      vprof_json_put_number(json_array_get(rows, i), "hitch_ns", finding->hitch_ns);
   }
   g_array_unref(findings);
   return rows;
}

static json_t *
verdict_json(const struct vprof_summary *summary)
{
   struct vprof_verdict verdict = vprof_verdict(summary);
   json_t *object = json_object();
   json_t *shares = vprof_json_put(object, "shares_ns", json_array());

   vprof_json_put(object, "findings",
                  findings_json(vprof_findings(summary, NULL), summary->context));
   vprof_json_put(object, "minor", findings_json(vprof_minor_findings(summary), summary->context));
   for (enum vprof_limit limit = 0; limit < VPROF_LIMIT_COUNT; limit++)
      vprof_json_put(shares, NULL, vprof_json_number(summary->counted.total.shares_ns[limit]));
   vprof_json_put_text(object, "headline", verdict.headline);
   vprof_json_put_text(object, "advice", verdict.of_finding ? NULL : verdict.advice);
   vprof_json_put_number(object, "frame_ns", summary->stats.mean_ns);
   vprof_json_put_number(object, "frames_counted", summary->counted.frames);
   vprof_json_put(object, "runs_ahead", json_boolean(summary->runs_ahead));
   return object;
}

/* Hitches are known only after a walk, so this takes another, where they matter. */
static json_t *
hitches_verdict_json(const struct vprof_summary *summary)
{
   struct vprof_summary hitches;
   uint64_t lost_ns = 0;

   for (unsigned i = 0; i < summary->hitches->len; i++)
      lost_ns += g_array_index(summary->hitches, struct vprof_hitch, i).excess_ns;
   if (lost_ns <= summary->sums.total.frame_ns / LEAST_PHASE)
      return json_null();

   vprof_summary_init_hitches_of(&hitches, summary);
   json_t *verdict = verdict_json(&hitches);
   vprof_summary_finish(&hitches);
   return verdict;
}

static json_t *
put_row(json_t *rows, const struct vprof_view *view, const void *row,
        const struct vprof_html_timeline *timeline, uint64_t frame)
{
   json_t *object = vprof_json_put(rows, NULL, vprof_row_json(view->columns, row));

   vprof_json_put_number(object, "start_ns", vprof_html_timeline_start_ns(timeline, frame));
   return object;
}

static void
put_phases(json_t *rows, const GArray *summarised, const struct vprof_summary *summary,
           const struct vprof_html_timeline *timeline)
{
   for (unsigned i = 0; i < summary->phases->len; i++) {
      const struct vprof_phase *phase = &g_array_index(summary->phases, struct vprof_phase, i);
      json_t *object = put_row(rows, &vprof_view_phase, phase, timeline, phase->first_frame);
      unsigned index;
      bool has_own =
         g_array_binary_search((GArray *)summarised, phase, vprof_value_compare, &index);

      vprof_json_put(object, "has_cap", json_boolean(phase->cap.period_ns));
      vprof_json_put(object, "has_backlog", json_boolean(phase->has_backlog));
      vprof_json_put(
         object, "verdict",
         has_own ? verdict_json(g_array_index(summarised, struct summarised_phase, index).summary)
                 : json_null());
   }
}

static void
put_field(json_t *fields, const char *heading, GString *list)
{
   vprof_json_put(fields, NULL, json_pack("[so]", heading, vprof_json_text(list->str)));
   g_string_free(list, true);
}

static json_t *
trust_json(const struct vprof_summary *summary)
{
   const struct vprof_recorded_context *context = summary->context;
   json_t *fields = vprof_summary_trust(summary, true);

   put_field(fields, "Cost", vprof_summary_overhead(summary));
   put_field(fields, "Names", g_string_new(vprof_summary_stripped(summary)));
   if (!context->guest.present)
      put_field(fields, "Fences", vprof_between_list(&summary->sums, false, context->has_device));
   return fields;
}

void
vprof_html_verdicts_end(struct vprof_html_verdicts *verdicts, struct vprof_summary *summary,
                        bool with_others, const struct vprof_html_timeline *timeline,
                        json_t *object)
{
   GArray *phases = verdicts->phases;
   json_t *hitches = vprof_json_put(object, "hitches", json_array());

   for (unsigned i = 0; i < phases->len; i++) {
      const struct vprof_visitor *visitor =
         &g_array_index(phases, struct summarised_phase, i).visitor;

      visitor->end(visitor->data);
   }
   put_phases(vprof_json_put(object, "phases", json_array()), phases, summary, timeline);
   for (unsigned i = 0; i < summary->hitches->len; i++) {
      const struct vprof_hitch *hitch = &g_array_index(summary->hitches, struct vprof_hitch, i);

      put_row(hitches, &vprof_view_hitch, hitch, timeline, hitch->frame);
   }
   vprof_json_put(object, "hitches_verdict", hitches_verdict_json(summary));

   if (with_others)
      vprof_summary_add_other_phases(summary);
   vprof_json_put(object, "verdict", verdict_json(summary));
   vprof_json_put(object, "summary", vprof_summary_json(summary, 0));
   vprof_json_put(object, "mixes_gpu_and_host",
                  json_boolean(vprof_context_mixes_gpu_and_host(summary->context)));
   vprof_json_put(object, "trust", trust_json(summary));

   for (unsigned i = 0; i < phases->len; i++) {
      g_autofree struct vprof_summary *own =
         g_array_index(phases, struct summarised_phase, i).summary;

      vprof_summary_finish(own);
   }
   g_array_unref(phases);
}
