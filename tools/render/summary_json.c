/* SPDX-License-Identifier: MIT */

#include "summary_output.h"

#include "findings_output.h"
#include "metrics_text.h"
#include "model/symbols.h"
#include "source.h"

static void
put_mean(json_t *object, const char *key, const struct vprof_summary *summary,
         enum vprof_metric metric)
{
   vprof_json_put_number(object, key, vprof_metric_mean(&summary->sums, metric));
}

static void
put_rate(json_t *object, const char *key, uint64_t sum, uint64_t count)
{
   json_object_set_new(object, key,
                       sum != VPROF_NONE && count ? json_real((double)sum / (double)count)
                                                  : json_null());
}

/* Keys inside the group do not repeat its name. */
static void
put_group(json_t *root, const char *name, const struct vprof_summary *summary,
          enum vprof_metric_group group)
{
   const struct vprof_metric_sums *sums = &summary->sums;
   json_t *object = vprof_json_put(root, name, json_object());
   enum vprof_metric metrics[VPROF_METRIC_COUNT];

   for (unsigned i = 0, count = vprof_metrics_of(group, metrics); i < count; i++) {
      const struct vprof_metric_info *info = &vprof_metric_infos[metrics[i]];
      const char *key = info->key + (g_str_has_prefix(info->key, name) ? strlen(name) + 1 : 0);

      if (info->unit == VPROF_METRIC_UNIT_NS)
         put_mean(object, key, summary, metrics[i]);
      else
         put_rate(object, key, sums->total.values[metrics[i]], sums->measured.values[metrics[i]]);
   }
}

static void
put_times(json_t *root, const struct vprof_summary *summary)
{
   json_t *stats = vprof_json_put(root, "frame_stats", json_object());

   vprof_json_put_number(stats, "mean_ns", summary->stats.mean_ns);
   vprof_json_put_number(stats, "median_ns", summary->stats.median_ns);
   vprof_json_put_number(stats, "p95_ns", summary->stats.p95_ns);
   vprof_json_put_number(stats, "p99_ns", summary->stats.p99_ns);
   vprof_json_put_number(stats, "max_ns", summary->stats.max_ns);
   vprof_json_put_number(stats, "low_1_percent_ns", summary->stats.low_1_percent_ns);
   put_group(root, "guest_budget", summary, VPROF_METRIC_GROUP_GUEST_BUDGET);
   put_group(root, "host_budget", summary, VPROF_METRIC_GROUP_HOST_BUDGET);
   put_mean(root, "compile_estimated_ns", summary, VPROF_METRIC_COMPILE_ESTIMATED_NS);
   put_mean(root, "host_blocked_ns", summary, VPROF_METRIC_HOST_BLOCKED_NS);
   put_mean(root, "gpu_ns", summary, VPROF_METRIC_GPU_NS);
   vprof_json_put_text(root, "gpu_timing", vprof_context_timing_word(summary->context));
}

static void
put_between(json_t *root, const struct vprof_summary *summary)
{
   const struct vprof_recorded_context *context = summary->context;
   const struct vprof_metrics *total = &summary->sums.total;

   put_group(root, "between", summary, VPROF_METRIC_GROUP_BETWEEN);
   vprof_json_put_number(
      root, "fence_latency_ns",
      vprof_value_mean(total->fence_ns, context->guest.present ? total->late_fences : 0));
   put_group(root, "kernel", summary, VPROF_METRIC_GROUP_KERNEL);

   bool known = context->clock.known || context->stops;
   vprof_json_put_number(root, "pauses", known ? context->pauses + context->stops : VPROF_NONE);
   vprof_json_put_number(root, "paused_ns",
                         known ? context->paused_ns + context->stopped_ns : VPROF_NONE);
}

/* The host alone counts these as `app`. */
static bool
needs_guest(enum vprof_limit limit)
{
   return limit == VPROF_LIMIT_IDLE || limit == VPROF_LIMIT_GUEST_DRIVER ||
          limit == VPROF_LIMIT_STARVED;
}

static void
put_limit(json_t *root, const struct vprof_summary *summary)
{
   vprof_json_put_text(root, "limit", vprof_limit_word(summary->limit));

   json_t *shares = vprof_json_put(root, "limit_shares", json_object());
   for (enum vprof_limit limit = 0; limit < VPROF_LIMIT_COUNT; limit++) {
      g_autofree char *key = g_strconcat(
         limit == VPROF_LIMIT_UNKNOWN ? "unknown" : vprof_limit_word(limit), "_ns", NULL);
      bool by_gpu = limit == VPROF_LIMIT_GPU || limit == VPROF_LIMIT_SYNC;
      bool measured =
         (summary->context->guest.present ||
          (vprof_is_host_only(summary->context) && !needs_guest(limit))) &&
         (!by_gpu || summary->sums.measured.gpu_ns) &&
         (limit != VPROF_LIMIT_HOST_CPU || summary->sums.measured.host_ns ||
          (vprof_context_infers_host(summary->context) && summary->sums.measured.gpu_ns)) &&
         (limit != VPROF_LIMIT_FRONTEND || summary->sums.measured.frontend_ns);

      vprof_json_put_number(shares, g_strdelimit(key, "-", '_'),
                            vprof_value_mean(summary->counted.total.shares_ns[limit],
                                             measured ? summary->counted.frames : 0));
   }
}

static void
put_room(json_t *root, const struct vprof_summary *summary)
{
   static const char *const keys[VPROF_STAGE_COUNT] = {"guest", "host", "gpu"};
   uint64_t frame_ns = vprof_metric_mean(&summary->counted, VPROF_METRIC_FRAME_NS);
   json_t *object = vprof_json_put(root, "utilisation", json_object());
   const struct vprof_cap *cap = &summary->cap;

   for (enum vprof_stage stage = 0; stage < VPROF_STAGE_COUNT; stage++) {
      uint64_t busy_ns = vprof_stage_busy_ns(&summary->counted, stage);

      put_rate(object, keys[stage], MIN(busy_ns, frame_ns), busy_ns == VPROF_NONE ? 0 : frame_ns);
   }
   vprof_json_put_number(root, "headroom_ns", summary->headroom.ns);

   object = vprof_json_put(root, "cap", json_object());
   vprof_json_put_number(object, "period_ns", cap->period_ns ? cap->period_ns : VPROF_NONE);
   vprof_json_put_number(object, "late_frames", cap->period_ns ? cap->late_frames : VPROF_NONE);
   vprof_json_put_number(object, "missed_refreshes", cap->period_ns ? cap->missed : VPROF_NONE);

   object = vprof_json_put(root, "waits_for", json_object());
   vprof_json_put_text(object, "thread", summary->thread);
   vprof_json_put_number(object, "context",
                         summary->followed ? summary->followed->index : VPROF_NONE);
   put_mean(root, "driver_thread_ns", summary, VPROF_METRIC_DRIVER_THREAD_NS);
   put_mean(root, "host_spin_ns", summary, VPROF_METRIC_HOST_SPIN_NS);
}

static void
put_per_frame(json_t *root, const struct vprof_summary *summary)
{
   put_group(root, "per_frame", summary, VPROF_METRIC_GROUP_PER_FRAME);
   put_rate(root, "host_lag_frames", summary->sums.total.lag_ns, summary->lag_frame_ns);

   json_t *object = vprof_json_put(root, "worst_frame", json_object());
   vprof_json_put_number(object, "frame",
                         summary->frames_timed ? summary->worst.number : VPROF_NONE);
   vprof_json_put_number(object, "frame_ns", summary->stats.max_ns);
   vprof_json_put_text(object, "limit",
                       vprof_limit_word(vprof_metrics_limit(&summary->worst.metrics)));
}

/* Adds an element with an entry's totals, for the caller to name. */
static json_t *
put_entry(json_t *array, const struct vprof_entry *entry)
{
   json_t *object = vprof_json_put(array, NULL, json_object());

   vprof_json_put_number(object, "calls", entry->totals.calls);
   vprof_json_put_number(object, "draws", entry->totals.draws);
   vprof_json_put_number(object, "bytes", entry->totals.bytes);
   vprof_json_put_number(object, "guest_ns", entry->totals.guest_ns);
   vprof_json_put_number(object, "wait_ns", entry->totals.wait_ns);
   vprof_json_put_number(object, "host_ns", entry->totals.host_ns);
   vprof_json_put_number(object, "gpu_ns", entry->totals.gpu_ns);
   vprof_json_put_number(object, "compile_ns", vprof_totals_compile_ns(&entry->totals));
   vprof_json_put_number(object, "frames", entry->frames);
   return object;
}

static void
put_most_expensive(json_t *root, const struct vprof_summary *summary, unsigned top)
{
   json_t *passes = vprof_json_put(root, "passes", json_array());
   json_t *programs = vprof_json_put(root, "programs", json_array());
   json_t *stalls = vprof_json_put(root, "stalls", json_array());

   for (unsigned i = 0; i < MIN(summary->rankings.passes.entries->len, top); i++) {
      const struct vprof_entry *entry = summary->rankings.passes.entries->pdata[i];
      json_t *object = put_entry(passes, entry);
      vprof_json_put_text(object, "target", entry->key.texts[0]);
      vprof_json_put_text(object, "group", entry->key.texts[1]);
      vprof_json_put_number(object, "steady_gpu_ns",
                            summary->rankings.passes.steady ? entry->steady_ns : VPROF_NONE);
   }
   for (unsigned i = 0; i < MIN(summary->rankings.programs.entries->len, top); i++) {
      const struct vprof_entry *entry = summary->rankings.programs.entries->pdata[i];
      json_t *object = put_entry(programs, entry);
      vprof_json_put_number(object, "program", entry->key.number);
      vprof_json_put_text(object, "program_hash", entry->key.texts[0]);
      vprof_json_put_text(object, "program_label", entry->label);
      vprof_json_put_number(object, "steady_gpu_ns",
                            summary->rankings.programs.steady ? entry->steady_ns : VPROF_NONE);
   }
   for (unsigned i = 0; i < MIN(summary->rankings.stalls.entries->len, top); i++) {
      const struct vprof_entry *entry = summary->rankings.stalls.entries->pdata[i];
      json_t *object = put_entry(stalls, entry);
      vprof_json_put_text(object, "name", entry->key.texts[0]);
      vprof_json_put_text(object, "object", entry->key.texts[1]);
      vprof_json_put_text(object, "why", vprof_limit_word((enum vprof_limit)entry->key.number));
      vprof_json_put_text(object, "backtrace", vprof_stack_whole(entry->stack));
   }
}

static void
put_trust(json_t *root, const struct vprof_summary *summary)
{
   const struct vprof_recorded_context *context = summary->context;
   const struct vprof_clock_fit *clock = &context->clock;
   json_t *object = vprof_json_put(root, "clock", json_object());

   vprof_json_put(object, "offset_ns", clock->known ? json_integer(clock->offset_ns) : json_null());
   vprof_json_put(object, "drift_ppm",
                  clock->drift_known ? json_real(clock->drift * 1e6) : json_null());
   vprof_json_put_number(object, "error_ns", clock->known ? clock->error_ns : VPROF_NONE);

   object = vprof_json_put(root, "samples", json_object());
   for (unsigned i = 0; i < VPROF_SAMPLE_STATUS_COUNT; i++) {
      g_autofree char *key = g_strdelimit(g_strdup(vprof_sample_words[i]), "-", '_');
      vprof_json_put_number(object, key, context->samples[i]);
   }

   g_autoptr(GPtrArray) caveats = vprof_caveats(summary->profile, context);
   vprof_json_put(root, "notes", vprof_json_texts(caveats));
}

void
vprof_summary_put_contexts(json_t *root, const struct vprof_profile *profile)
{
   json_t *array = vprof_json_put(root, "contexts", json_array());

   for (unsigned i = 0; i < profile->contexts->len; i++) {
      const struct vprof_recorded_context *context = profile->contexts->pdata[i];
      json_t *object = vprof_json_put(array, NULL, json_object());
      vprof_json_put_number(object, "pid", context->pid);
      vprof_json_put_number(object, "context", context->index);
      vprof_json_put_number(object, "frames", context->frames->len);
      vprof_json_put_text(object, "command", vprof_context_program(context));
      vprof_json_put_number(object, "run", context->run);
   }
}

json_t *
vprof_summary_json(const struct vprof_summary *summary, unsigned top)
{
   const struct vprof_recorded_context *context = summary->context;
   struct vprof_verdict verdict = vprof_verdict(summary);
   json_t *root = json_object();

   vprof_json_put_number(root, "schema", VPROF_JSON_SCHEMA);
   vprof_json_put_number(root, "pid", context->pid);
   vprof_json_put_number(root, "context", context->index);
   vprof_json_put_text(root, "sides", vprof_sides(context));
   vprof_json_put_text(root, "verdict", verdict.headline);
   vprof_json_put_text(root, "advice", verdict.advice);
   vprof_json_put_number(root, "frames", summary->frames);
   vprof_json_put_number(root, "frames_timed", summary->frames_timed);
   vprof_json_put_number(root, "draws", summary->draws);
   vprof_json_put_number(root, "draws_joined", summary->draws_joined);
   vprof_json_put_number(root, "records_dropped", context->records_dropped);
   vprof_json_put_number(root, "samples_invalid", vprof_context_invalid_samples(context));
   vprof_json_put(root, "truncated",
                  json_boolean(vprof_context_is_truncated(summary->profile, context)));
   put_times(root, summary);
   put_limit(root, summary);
   put_per_frame(root, summary);
   put_most_expensive(root, summary, top);
   put_trust(root, summary);
   vprof_json_put(root, "source", vprof_source_json(context));
   vprof_json_put_number(root, "guest_ns", summary->guest_ns);
   vprof_json_put_number(root, "frames_kept", summary->frames_kept);
   vprof_json_put_number(root, "frames_slow",
                         context->slow_ns == VPROF_NONE ? VPROF_NONE : summary->frames_slow);
   vprof_json_put_number(root, "frames_slowed", summary->frames_slowed);
   put_between(root, summary);
   vprof_json_put(
      root, "frames_guessed",
      json_boolean(!context->guest.present && vprof_side_number(&context->host, "tagged") == 0));

   json_t *overhead = vprof_json_put(root, "overhead", json_object());
   vprof_json_put_number(overhead, "guest_ns", vprof_summary_overhead_ns(summary, VPROF_CPU_GUEST));
   vprof_json_put_number(overhead, "host_ns", vprof_summary_overhead_ns(summary, VPROF_CPU_HOST));

   vprof_ending_put(root, summary->profile, context);
   vprof_json_put_text(root, "frame_on", vprof_context_frame_on_word(context));
   vprof_json_put_number(root, "run", context->run);
   vprof_json_put_number(root, "runs", summary->profile->runs);
   vprof_json_put_text(root, "gpu_missing",
                       summary->sums.measured.gpu_ns ? NULL : summary->gpu_missing);
   vprof_summary_put_phases(root, summary, top);
   put_room(root, summary);
   vprof_summary_put_functions(root, summary);

   g_autoptr(GArray) findings = vprof_findings(summary, NULL);
   vprof_json_put(root, "findings", vprof_findings_json(findings, context));
   return root;
}

static void
move_to_end(json_t *root, const char *group, const char *key)
{
   g_autofree char *path = g_strconcat(group, ".", key, NULL);
   json_t *object = json_object_get(root, group);

   json_object_set(root, path, json_object_get(object, key));
   json_object_del(object, key);
}

/* Scripts read columns by position, so a key that is new to its group goes after all the others. */
static void
order_columns(json_t *root)
{
   move_to_end(root, "frame_stats", "low_1_percent_ns");
   for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++) {
      if (vprof_metric_infos[i].counter && vprof_metric_infos[i].group)
         move_to_end(root, "per_frame", vprof_metric_infos[i].key);
   }
   move_to_end(root, "between", "gpu_queue_ns");
   move_to_end(root, "limit_shares", "starved_ns");
   move_to_end(root, "limit_shares", "capped_ns");
   move_to_end(root, "guest_budget", "frontend_ns");
   move_to_end(root, "limit_shares", "frontend_ns");
   move_to_end(root, "source", "name");
   move_to_end(root, "source", "environment");
}

void
vprof_summary_write(FILE *out, const struct vprof_summary *summary, enum vprof_format format)
{
   if (format == VPROF_FORMAT_TABLE) {
      vprof_summary_write_text(out, summary);
      return;
   }

   json_auto_t *root = vprof_summary_json(summary, VPROF_SUMMARY_TOP);
   vprof_summary_put_contexts(root, summary->profile);
   if (format == VPROF_FORMAT_CSV)
      order_columns(root);
   vprof_json_write(out, root, format);
}
