/* SPDX-License-Identifier: MIT */

#include "summary.h"

#include "stalls.h"
#include "timed_frames.h"

#define MOST_FRAMES_AHEAD 3

struct builder {
   struct vprof_summary *summary;
   uint64_t end_frame; /* one past the last whole one */
   struct vprof_timed_frames timed;
   uint64_t lower_quartile_ns, upper_quartile_ns;
   struct vprof_pass_builder passes;

   /* In the frame being read. */
   uint64_t draws, draws_joined;
   struct vprof_culprit most_expensive;
};

static bool
is_timed(struct builder *builder, uint64_t frame)
{
   return vprof_timed_frames_find(&builder->timed, frame) != VPROF_NONE;
}

/* By nearest rank, so that it is always a real frame's time. */
static uint64_t
percentile(const GArray *sorted, uint64_t percent)
{
   return g_array_index(sorted, uint64_t, (sorted->len * percent + 99) / 100 - 1);
}

static void
find_frame_stats(struct builder *builder)
{
   struct vprof_summary *summary = builder->summary;
   const GArray *frames = summary->context->frames;
   GArray *times = builder->timed.lengths;

   for (unsigned i = 0; i < frames->len; i++)
      builder->end_frame =
         MAX(builder->end_frame, g_array_index(frames, struct vprof_frame_time, i).number + 1);

   summary->frames_timed = times->len;
   summary->stats =
      (struct vprof_frame_stats){VPROF_NONE, VPROF_NONE, VPROF_NONE, VPROF_NONE, VPROF_NONE};
   if (!times->len)
      return;

   g_array_sort(times, vprof_value_compare);
   summary->stats = (struct vprof_frame_stats){builder->timed.mean_ns, percentile(times, 50),
                                               percentile(times, 95), percentile(times, 99),
                                               percentile(times, 100)};
   builder->lower_quartile_ns = g_array_index(times, uint64_t, times->len / 4);
   builder->upper_quartile_ns = g_array_index(times, uint64_t, times->len - 1 - times->len / 4);
}

/* The GPU's time if there is any to rank by, else the host's, else the guest's. */
#define RANKED_COST(context, by_gpu, costs) \
   ((by_gpu) ? (costs)->gpu_ns : (context)->host.present ? (costs)->host_ns : (costs)->guest_ns)

static void
add_pass(void *data, const struct vprof_pass *pass)
{
   struct vprof_summary *summary = data;

   vprof_tally_add(&summary->passes, &(struct vprof_key){0, {pass->target, pass->group}},
                   &pass->totals, pass->frame,
                   RANKED_COST(pass->context, summary->passes_by_gpu, &pass->totals));
}

static void
add_stall(struct vprof_summary *summary, const struct vprof_call *call)
{
   struct vprof_key key = {call->cause, {vprof_stall_name(call), call->object}};
   struct vprof_entry *entry = vprof_tally_add_call(&summary->stalls, &key, call, call->wait_ns);

   entry->cause = call->cause;
   vprof_overlap_add(&entry->during_wait, &call->during_wait);

   /* The stack that has the majority of the waiting wins. */
   if (call->stack && (call->stack == entry->stack || call->wait_ns > entry->stack_wait_ns)) {
      entry->stack_wait_ns = call->stack == entry->stack ? entry->stack_wait_ns + call->wait_ns
                                                         : call->wait_ns - entry->stack_wait_ns;
      entry->stack = call->stack;
   } else if (call->stack) {
      entry->stack_wait_ns -= call->wait_ns;
   }
}

static void
consider_culprit(struct builder *builder, const struct vprof_call *call)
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
         builder->most_expensive = (struct vprof_culprit){vprof_stall_name(call), call->object,
                                                          call->program.name, costs[i], i};
   }
}

static void
add_call(void *data, const struct vprof_call *call)
{
   struct builder *builder = data;
   struct vprof_summary *summary = builder->summary;

   builder->draws += call->draws;
   builder->draws_joined += call->draws_joined;
   if (summary->frames_timed ? !is_timed(builder, call->frame)
                             : !vprof_frame_range_has(summary->range, call->frame))
      return;

   vprof_pass_builder_add(&builder->passes, call);
   vprof_tally_add_program(&summary->programs, call,
                           RANKED_COST(call->context, summary->programs_by_gpu, call));
   if (vprof_call_stalled(call))
      add_stall(summary, call);
   if (!call->context->source->sees_driver)
      vprof_tally_add_call(&summary->functions, &(struct vprof_key){0, {call->name}}, call,
                           call->context->times_cpu ? call->guest_ns : call->gpu_ns);
   consider_culprit(builder, call);
}

static void
add_timed_frame(struct builder *builder, const struct vprof_frame *frame)
{
   struct vprof_summary *summary = builder->summary;

   vprof_metric_sums_add(&summary->sums, &frame->metrics);
   if (frame->frame_ns >= builder->lower_quartile_ns &&
       frame->frame_ns <= builder->upper_quartile_ns)
      vprof_metric_sums_add(&summary->typical, &frame->metrics);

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
   struct builder *builder = data;
   struct vprof_summary *summary = builder->summary;

   if (vprof_frame_range_has(summary->range, frame->number)) {
      summary->frames++;
      summary->frames_slowed += frame->contents != 0;
      summary->frames_kept += !frame->thinned && frame->context->level >= VPROF_LEVEL_CALLS;
      summary->frames_slow += frame->slow;
      summary->draws += builder->draws;
      summary->draws_joined += builder->draws_joined;
   }
   if (is_timed(builder, frame->number))
      add_timed_frame(builder, frame);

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

   return !waits && summary->frames_timed &&
          (summary->sums.total.lag_ns / MOST_FRAMES_AHEAD > summary->lag_frame_ns ||
           (gpu_ns != VPROF_NONE && gpu_ns > median_ns + median_ns / 2));
}

static void
conclude(void *data)
{
   g_autofree struct builder *builder = data;
   struct vprof_summary *summary = builder->summary;
   const struct vprof_metric_sums *sums = &summary->sums;

   vprof_pass_builder_flush(&builder->passes);
   vprof_timed_frames_finish(&builder->timed);
   if (vprof_frame_range_has(summary->range, builder->end_frame))
      summary->unfinished_draws = builder->draws;
   if (!summary->context->source->sees_driver)
      summary->draws_joined = VPROF_NONE;
   if (!summary->frames_timed)
      summary->gpu_missing = "no-timed-frames";

   summary->guest_ns =
      vprof_value_mean(sums->total.guest_ns, sums->measured.guest_ns ? summary->frames_timed : 0);
   summary->runs_ahead = runs_ahead(summary);
   summary->limit =
      summary->runs_ahead ? VPROF_LIMIT_UNKNOWN : vprof_metrics_limit(&summary->typical.total);
   vprof_tally_rank(&summary->passes, summary->passes_by_gpu && summary->ranked_gpu_frames > 1);
   vprof_tally_rank(&summary->programs, summary->programs_by_gpu && summary->ranked_frames > 1);
   vprof_tally_rank(&summary->stalls, false);
   vprof_tally_rank(&summary->functions, false);
}

struct vprof_visitor
vprof_summary_visitor(struct vprof_summary *summary, const struct vprof_profile *profile,
                      const struct vprof_recorded_context *context, struct vprof_frame_range range)
{
   struct builder *builder = g_new(struct builder, 1);

   *builder = (struct builder){.summary = summary, .passes = {.visit = add_pass, .data = summary}};
   *summary = (struct vprof_summary){
      .profile = profile,
      .context = context,
      .range = range,
      .passes_by_gpu = context->samples[VPROF_SAMPLE_VALID],
      .programs_by_gpu = context->samples[VPROF_SAMPLE_VALID] && vprof_context_times_draws(context),
   };
   vprof_tally_init(&summary->passes);
   vprof_tally_init(&summary->programs);
   vprof_tally_init(&summary->stalls);
   vprof_tally_init(&summary->functions);
   vprof_timed_frames_init(&builder->timed, context, range);
   find_frame_stats(builder);
   return (struct vprof_visitor){
      .call = add_call, .frame = add_frame, .end = conclude, .data = builder};
}

void
vprof_summary_init(struct vprof_summary *summary, const struct vprof_profile *profile,
                   const struct vprof_recorded_context *context, struct vprof_frame_range range)
{
   struct vprof_visitor visitor = vprof_summary_visitor(summary, profile, context, range);

   vprof_walk(context, &visitor);
}

void
vprof_summary_finish(struct vprof_summary *summary)
{
   vprof_tally_finish(&summary->passes);
   vprof_tally_finish(&summary->programs);
   vprof_tally_finish(&summary->stalls);
   vprof_tally_finish(&summary->functions);
}

const char *
vprof_sides(const struct vprof_recorded_context *context)
{
   if (!context->guest.present)
      return context->source->sees_driver ? "host" : context->source->name;
   return context->host.present ? "both" : "guest";
}
