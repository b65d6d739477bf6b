/* SPDX-License-Identifier: MIT */

#include "summary.h"

#include <math.h>

#include "stalls.h"

#define MOST_FRAMES_AHEAD 3
/* Another context is ranked with this one if it is waited for in this part of the time. */
#define LEAST_FOLLOWED 5

struct summary_builder {
   struct vprof_summary *summary;
   uint64_t end_frame; /* one past the last whole one */
   struct vprof_timed_frames timed;
   const GArray *only; /* the hitches that it is of, or NULL */
   bool sees_slow_paths;
   struct vprof_hitch_finder hitches;
   struct vprof_phase_builder phases;

   uint64_t thread_lead_ns, followed_lead_ns;

   /* In the frame being read. */
   uint64_t draws, draws_joined;
   struct vprof_culprit most_expensive;
};

static bool
is_chosen(const struct summary_builder *builder, uint64_t frame)
{
   return builder->only ? vprof_hitches_have(builder->only, frame)
                        : vprof_frame_range_has(builder->summary->range, frame);
}

static uint64_t
mean_of_slowest(const GArray *sorted)
{
   unsigned count = (sorted->len + 99) / 100;
   uint64_t total_ns = 0;

   for (unsigned i = sorted->len - count; i < sorted->len; i++)
      total_ns += g_array_index(sorted, uint64_t, i);
   return vprof_value_mean(total_ns, count);
}

/* By nearest rank, so that it is always a real frame's time. */
static uint64_t
percentile(const GArray *sorted, uint64_t percent)
{
   return g_array_index(sorted, uint64_t, (sorted->len * percent + 99) / 100 - 1);
}

static void
find_frame_stats(struct summary_builder *builder)
{
   struct vprof_summary *summary = builder->summary;
   const GArray *frames = summary->context->frames;
   GArray *times = builder->timed.lengths;

   for (unsigned i = 0; i < frames->len; i++)
      builder->end_frame =
         MAX(builder->end_frame, g_array_index(frames, struct vprof_frame_time, i).number + 1);

   summary->frames_timed = times->len;
   summary->stats = (struct vprof_frame_stats){VPROF_NONE, VPROF_NONE, VPROF_NONE,
                                               VPROF_NONE, VPROF_NONE, VPROF_NONE};
   if (!times->len)
      return;

   g_array_sort(times, vprof_value_compare);
   summary->stats = (struct vprof_frame_stats){builder->timed.mean_ns, percentile(times, 50),
                                               percentile(times, 95),  percentile(times, 99),
                                               percentile(times, 100), mean_of_slowest(times)};
}

static void
consider_culprit(struct summary_builder *builder, const struct vprof_call *call)
{
   /* A wait that is only for the host's work is that work's fault. */
   const struct vprof_overlap *during = &call->during_wait;
   uint64_t explained_ns = during->cpu_ns + during->compile_ns + during->upload_ns;
   uint64_t costs[] = {
      [VPROF_CULPRIT_GUEST] = call->guest_ns,
      [VPROF_CULPRIT_WAIT] =
         vprof_call_stalled(call) && call->wait_ns / 2 > explained_ns ? call->wait_ns : 0,
      [VPROF_CULPRIT_HOST] = call->host_ns,
      [VPROF_CULPRIT_GPU] = call->gpu_ns,
   };

   for (unsigned i = 0; i < G_N_ELEMENTS(costs); i++) {
      if (costs[i] != VPROF_NONE && costs[i] > builder->most_expensive.cost_ns)
         builder->most_expensive = (struct vprof_culprit){
            vprof_stall_name(call), call->object, call->program.name, costs[i], i, NULL};
   }
}

static bool
is_timed(void *timed, uint64_t frame)
{
   return vprof_timed_frames_find(timed, frame) != VPROF_NONE;
}

static void
rank_followed(struct summary_builder *builder)
{
   struct vprof_summary *summary = builder->summary;

   if (summary->followed_ns < summary->sums.total.frame_ns / LEAST_FOLLOWED)
      summary->followed = NULL;
   if (summary->followed)
      vprof_rankings_add_followed(&summary->rankings, summary->context, summary->followed, is_timed,
                                  &builder->timed);
}

static void
add_call(void *data, const struct vprof_call *call)
{
   struct summary_builder *builder = data;
   struct vprof_summary *summary = builder->summary;
   uint64_t place = vprof_timed_frames_find(&builder->timed, call->frame);

   summary->slow_paths.of_call = 0;
   builder->draws += call->draws;
   builder->draws_joined += call->draws_joined;
   if (summary->frames_timed ? place == VPROF_NONE : !is_chosen(builder, call->frame))
      return;

   if (place != VPROF_NONE && !builder->only)
      vprof_hitch_finder_add_call(&builder->hitches, place, call);
   if (place != VPROF_NONE && builder->sees_slow_paths)
      vprof_slow_paths_add_call(&summary->slow_paths, call);
   vprof_rankings_add(&summary->rankings, call);
   consider_culprit(builder, call);
}

static void
add_sample(void *data, const struct vprof_cpu_sample *sample)
{
   struct summary_builder *builder = data;
   uint64_t place = vprof_timed_frames_find(&builder->timed, sample->frame);

   if (place == VPROF_NONE)
      return;
   vprof_hot_functions_add(&builder->summary->hot, sample);
   if (!builder->only)
      vprof_hitch_finder_add_sample(&builder->hitches, place, sample);
}

static void
add_slow_path(void *data, const struct vprof_slow_path_news *news)
{
   struct summary_builder *builder = data;

   if (vprof_timed_frames_find(&builder->timed, news->frame) != VPROF_NONE)
      vprof_slow_paths_add_news(&builder->summary->slow_paths, news);
}

static const struct vprof_hitch *
copy_hitch(struct summary_builder *builder, uint64_t frame)
{
   const struct vprof_hitch *hitch = vprof_hitches_find(builder->only, frame);

   if (hitch)
      g_array_append_vals(builder->summary->hitches, hitch, 1);
   return hitch;
}

static void
add_timed_frame(struct summary_builder *builder, uint64_t place, const struct vprof_frame *frame)
{
   struct vprof_summary *summary = builder->summary;
   const struct vprof_hitch *hitch =
      builder->only ? copy_hitch(builder, frame->number)
                    : vprof_hitch_finder_add_frame(&builder->hitches, place, frame);

   vprof_metric_sums_add(&summary->sums, &frame->metrics);
   vprof_phase_builder_add(&builder->phases, frame, hitch);
   vprof_slow_paths_add_frame(&summary->slow_paths, frame, hitch && !builder->only);
   for (enum vprof_cpu_side side = 0; side < VPROF_CPU_SIDES; side++)
      summary->hot.frames[side] += frame->sampled[side];
   summary->frames_compiling += vprof_value_or_0(frame->compile_ns) > 0;
   summary->hitch_ns += hitch ? hitch->excess_ns : 0;
   summary->thread =
      vprof_vote(summary->thread, &builder->thread_lead_ns, frame->thread, frame->sleep.thread_ns);
   summary->thread_ns += frame->sleep.thread_ns;
   summary->followed = vprof_vote(summary->followed, &builder->followed_lead_ns, frame->followed,
                                  frame->followed_ns);
   summary->followed_ns += frame->followed_ns;

   if (frame->lag_ns != VPROF_NONE)
      summary->lag_frame_ns += frame->frame_ns;
   if (!summary->gpu_missing)
      summary->gpu_missing = vprof_frame_gpu_missing(frame);
   summary->ranked_frames += !frame->thinned;
   summary->ranked_gpu_frames += !frame->thinned && frame->gpu_ns != VPROF_NONE;

   if (frame->frame_ns >= summary->worst.frame_ns) {
      summary->worst = *frame;
      summary->worst_call = builder->most_expensive;
   }
}

static void
add_frame(void *data, const struct vprof_frame *frame)
{
   struct summary_builder *builder = data;
   struct vprof_summary *summary = builder->summary;
   uint64_t place = vprof_timed_frames_find(&builder->timed, frame->number);

   if (is_chosen(builder, frame->number)) {
      summary->frames++;
      summary->frames_slowed += frame->contents != 0;
      summary->frames_kept += !frame->thinned && frame->context->level >= VPROF_LEVEL_CALLS;
      summary->frames_slow += frame->slow;
      summary->draws += builder->draws;
      summary->draws_joined += builder->draws_joined;
   }
   summary->slow_paths.of_frame = 0;
   if (place != VPROF_NONE)
      add_timed_frame(builder, place, frame);

   builder->draws = builder->draws_joined = 0;
   builder->most_expensive = (struct vprof_culprit){0};
}

/* Only a boundary that was found is doubted: it waits for nothing, and the user did not vouch for
 * it. */
static bool
runs_ahead(const struct vprof_summary *summary)
{
   const struct vprof_recorded_context *context = summary->context;
   uint64_t median_ns = summary->stats.median_ns;
   uint64_t gpu_ns = vprof_metric_mean(&summary->sums, VPROF_METRIC_GPU_NS);
   bool waits = !context->off_screen && !(vprof_context_guesses_frames(context) &&
                                          context->frame_on == VPROF_FRAME_ON_FLUSH);
   /* Once the queue is full, the mean frame is the host's. */
   bool is_held_back = summary->counted.total.wait_ns > summary->counted.total.frame_ns / 2 &&
                       gpu_ns < summary->stats.mean_ns + summary->stats.mean_ns / 2;

   return !waits && summary->frames_timed && !is_held_back &&
          (summary->sums.total.lag_ns / MOST_FRAMES_AHEAD > summary->lag_frame_ns ||
           (gpu_ns != VPROF_NONE && gpu_ns > median_ns + median_ns / 2));
}

static void
forget_limits(GArray *phases)
{
   for (unsigned i = 0; i < phases->len; i++) {
      struct vprof_phase *phase = &g_array_index(phases, struct vprof_phase, i);

      phase->limit = VPROF_LIMIT_UNKNOWN;
      phase->limit_word = NULL;
      phase->limit_share = NAN;
   }
}

/* A late frame's wait for a later refresh gives the other frames no room. */
static uint64_t
spare_in_a_period_ns(const struct vprof_summary *summary)
{
   uint64_t ns = summary->headroom.ns, period_ns = summary->cap.period_ns;
   uint64_t mean_ns = vprof_metric_mean(&summary->counted, VPROF_METRIC_FRAME_NS);

   if (ns == VPROF_NONE || !period_ns || mean_ns <= period_ns)
      return ns;
   return (uint64_t)((double)ns * (double)period_ns / (double)mean_ns);
}

static void
find_limit(struct vprof_summary *summary)
{
   uint64_t capped_ns = 0, held_ns = 0, longest_ns = 0, half_ns = summary->sums.total.frame_ns / 2;

   for (unsigned i = 0; i < summary->phases->len; i++) {
      const struct vprof_phase *phase = &g_array_index(summary->phases, struct vprof_phase, i);
      uint64_t wall_ns = phase->cap.period_ns ? phase->wall_ns : 0;

      capped_ns += wall_ns;
      held_ns += vprof_cap_holds(&phase->cap) ? wall_ns : 0;
      summary->cap = wall_ns > longest_ns ? phase->cap : summary->cap;
      longest_ns = MAX(longest_ns, wall_ns);
   }
   if (capped_ns <= half_ns)
      summary->cap = (struct vprof_cap){0};

   summary->runs_ahead = runs_ahead(summary);
   summary->limit = summary->runs_ahead
                       ? VPROF_LIMIT_UNKNOWN
                       : vprof_limit_under_cap(&summary->counted.total, held_ns > half_ns);
   summary->headroom = vprof_headroom(&summary->counted, summary->limit);
   if (summary->limit == VPROF_LIMIT_CAPPED)
      summary->headroom.ns = spare_in_a_period_ns(summary);
   if (summary->runs_ahead)
      forget_limits(summary->phases);
}

static void
conclude(void *data)
{
   g_autofree struct summary_builder *builder = data;
   struct vprof_summary *summary = builder->summary;
   const struct vprof_metric_sums *sums = &summary->sums;

   rank_followed(builder);
   vprof_phase_builder_flush(&builder->phases);
   vprof_hitch_finder_finish(&builder->hitches);
   vprof_timed_frames_finish(&builder->timed);
   if (is_chosen(builder, builder->end_frame))
      summary->unfinished_draws = builder->draws;
   if (!summary->context->source->sees_driver)
      summary->draws_joined = VPROF_NONE;
   if (!summary->frames_timed)
      summary->gpu_missing = "no-timed-frames";

   summary->guest_ns =
      vprof_value_mean(sums->total.guest_ns, sums->measured.guest_ns ? summary->frames_timed : 0);
   find_limit(summary);
   vprof_hot_functions_choose(&summary->hot, summary->limit,
                              vprof_summary_waits_for_thread(summary), summary->stats.mean_ns);
   vprof_hitches_group(summary->hitches, &summary->hitch_groups);
   vprof_rankings_rank(&summary->rankings, summary->ranked_frames, summary->ranked_gpu_frames);
   vprof_slow_paths_rank(&summary->slow_paths);
}

static struct vprof_visitor
begin(struct vprof_summary *summary, const struct vprof_profile *profile,
      const struct vprof_recorded_context *context, struct vprof_frame_range range,
      const GArray *only, const GArray *numbers)
{
   struct summary_builder *builder = g_new(struct summary_builder, 1);

   *builder = (struct summary_builder){.summary = summary, .only = only};
   *summary = (struct vprof_summary){
      .profile = profile,
      .context = context,
      .range = range,
      .phases = g_array_new(false, false, sizeof(struct vprof_phase)),
      .hitches = g_array_new(false, false, sizeof(struct vprof_hitch)),
   };
   vprof_rankings_init(&summary->rankings, context);
   vprof_tally_init(&summary->hitch_groups);
   vprof_hot_functions_init(&summary->hot);
   builder->phases.phases = summary->phases;
   builder->phases.counted = &summary->counted;
   builder->phases.counts_all = only;
   builder->sees_slow_paths =
      vprof_side_sees_slow_paths(context->guest.present ? &context->guest : &context->host);
   if (numbers)
      vprof_timed_frames_init_listed(&builder->timed, context, numbers);
   else
      vprof_timed_frames_init(&builder->timed, context, range);
   if (only)
      vprof_timed_frames_keep(&builder->timed, vprof_hitches_have, only);
   vprof_hitch_finder_init(&builder->hitches, context, &builder->timed, summary->hitches);
   find_frame_stats(builder);
   return (struct vprof_visitor){.call = add_call,
                                 .frame = add_frame,
                                 .sample = add_sample,
                                 .slow_path = add_slow_path,
                                 .end = conclude,
                                 .data = builder,
                                 .frames = &summary->range};
}

struct vprof_visitor
vprof_summary_visitor(struct vprof_summary *summary, const struct vprof_profile *profile,
                      const struct vprof_recorded_context *context, struct vprof_frame_range range)
{
   return begin(summary, profile, context, range, NULL, NULL);
}

void
vprof_summary_init(struct vprof_summary *summary, const struct vprof_profile *profile,
                   const struct vprof_recorded_context *context, struct vprof_frame_range range)
{
   struct vprof_visitor visitor = vprof_summary_visitor(summary, profile, context, range);

   vprof_walk(context, &visitor);
}

void
vprof_summary_init_hitches_of(struct vprof_summary *summary, const struct vprof_summary *all)
{
   struct vprof_visitor visitor =
      begin(summary, all->profile, all->context, all->range, all->hitches, NULL);

   vprof_walk(all->context, &visitor);
}

void
vprof_summary_init_hitches(struct vprof_summary *summary, const struct vprof_profile *profile,
                           const struct vprof_recorded_context *context,
                           struct vprof_frame_range range)
{
   struct vprof_summary all;

   vprof_summary_init(&all, profile, context, range);
   vprof_summary_init_hitches_of(summary, &all);
   vprof_summary_finish(&all);
}

void
vprof_summary_init_frames(struct vprof_summary *summary, const struct vprof_profile *profile,
                          const struct vprof_recorded_context *context, const GArray *numbers)
{
   struct vprof_visitor visitor = begin(summary, profile, context, VPROF_ALL_FRAMES, NULL, numbers);

   vprof_walk(context, &visitor);
}

void
vprof_summary_add_other_phases(struct vprof_summary *summary)
{
   const GPtrArray *contexts = summary->profile->contexts;

   for (unsigned i = 0; i < contexts->len; i++) {
      const struct vprof_recorded_context *context = contexts->pdata[i];
      struct vprof_summary other;

      if (context == summary->context || !context->phases->len ||
          !vprof_came_in_turn(context, summary->context))
         continue;
      vprof_summary_init(&other, summary->profile, context, VPROF_ALL_FRAMES);
      g_array_append_vals(summary->phases, other.phases->data, other.phases->len);
      vprof_summary_finish(&other);
   }
   g_array_sort(summary->phases, vprof_value_compare);
}

void
vprof_summary_finish(struct vprof_summary *summary)
{
   g_array_unref(summary->phases);
   g_array_unref(summary->hitches);
   vprof_tally_finish(&summary->hitch_groups);
   vprof_rankings_finish(&summary->rankings);
   vprof_hot_functions_finish(&summary->hot);
   vprof_slow_paths_finish(&summary->slow_paths);
}

uint64_t
vprof_summary_overhead_ns(const struct vprof_summary *summary, enum vprof_cpu_side side)
{
   bool of_host = side == VPROF_CPU_HOST;
   uint64_t mean_ns = vprof_metric_mean(&summary->sums, of_host ? VPROF_METRIC_HOST_OVERHEAD_NS
                                                                : VPROF_METRIC_GUEST_OVERHEAD_NS);

   return mean_ns != VPROF_NONE ? mean_ns
                                : vprof_side_mean_overhead_ns(of_host ? &summary->context->host
                                                                      : &summary->context->guest);
}

const char *
vprof_sides(const struct vprof_recorded_context *context)
{
   if (!context->guest.present)
      return context->source->sees_driver ? "host" : context->source->name;
   return context->host.present ? "both" : "guest";
}
