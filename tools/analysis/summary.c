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
   uint64_t total_ns = 0;

   for (unsigned i = 0; i < frames->len; i++)
      builder->end_frame =
         MAX(builder->end_frame, g_array_index(frames, struct vprof_frame_time, i).number + 1);
   for (unsigned i = 0; i < times->len; i++)
      total_ns += g_array_index(times, uint64_t, i);

   summary->frames_timed = times->len;
   summary->stats =
      (struct vprof_frame_stats){VPROF_NONE, VPROF_NONE, VPROF_NONE, VPROF_NONE, VPROF_NONE};
   if (!times->len)
      return;

   g_array_sort(times, vprof_value_compare);
   summary->stats = (struct vprof_frame_stats){vprof_value_mean(total_ns, times->len),
                                               percentile(times, 50), percentile(times, 95),
                                               percentile(times, 99), percentile(times, 100)};
   builder->lower_quartile_ns = g_array_index(times, uint64_t, times->len / 4);
   builder->upper_quartile_ns = g_array_index(times, uint64_t, times->len - 1 - times->len / 4);
}

/* The GPU's time if there is any to rank by, else the host's, else the guest's. */
static uint64_t
ranked_cost(const struct vprof_recorded_context *context, bool by_gpu,
            const struct vprof_totals *totals)
{
   if (by_gpu)
      return totals->gpu_ns;
   return context->host.present ? totals->host_ns : totals->guest_ns;
}

static void
add_pass(void *data, const struct vprof_pass *pass)
{
   struct vprof_summary *summary = data;

   vprof_tally_add(&summary->passes, &(struct vprof_key){0, {pass->target, pass->group}},
                   &pass->totals, pass->frame,
                   ranked_cost(pass->context, summary->passes_by_gpu, &pass->totals));
}

static void
add_program(struct vprof_summary *summary, const struct vprof_call *call)
{
   struct vprof_totals totals = vprof_totals_of(call);

   vprof_tally_add_program(&summary->programs, call, &totals,
                           ranked_cost(call->context, summary->programs_by_gpu, &totals));
}

/* All that a profile has of the CPU's side. */
static void
add_function(struct vprof_summary *summary, const struct vprof_call *call)
{
   struct vprof_totals totals = vprof_totals_of(call);

   vprof_tally_add(&summary->functions, &(struct vprof_key){0, {call->name}}, &totals, call->frame,
                   call->context->apitrace->cpu.timed ? call->guest_ns : call->gpu_ns);
}

static void
add_stall(struct vprof_summary *summary, const struct vprof_call *call)
{
   struct vprof_totals totals = vprof_totals_of(call);
   struct vprof_entry *entry = vprof_tally_add(
      &summary->stalls, &(struct vprof_key){call->cause, {vprof_stall_name(call), call->object}},
      &totals, call->frame, call->wait_ns);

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
   if (call->program.name != VPROF_NONE)
      add_program(summary, call);
   if (vprof_call_stalled(call))
      add_stall(summary, call);
   if (call->context->apitrace)
      add_function(summary, call);
   consider_culprit(builder, call);
}

static void
add_traffic(struct vprof_traffic *sum, const struct vprof_traffic *frame)
{
   vprof_value_add(&sum->submits, frame->submits);
   vprof_value_add(&sum->command_bytes, frame->command_bytes);
   vprof_value_add(&sum->round_trips, frame->round_trips);
   sum->uploads = vprof_value_sum(sum->uploads, frame->uploads);
   sum->upload_bytes = vprof_value_sum(sum->upload_bytes, frame->upload_bytes);
   vprof_value_add(&sum->readbacks, frame->readbacks);
   vprof_value_add(&sum->readback_bytes, frame->readback_bytes);
}

static void
add_host(struct vprof_summary *summary, const struct vprof_frame *frame)
{
   if (frame->host_ns != VPROF_NONE) {
      vprof_host_cost_add(&summary->host, &frame->host);
      summary->links += frame->links;
      summary->host_frames++;
   }
   if (frame->gpu_ns != VPROF_NONE) {
      summary->gpu_ns += frame->gpu_ns;
      summary->gpu_frames++;
   } else if (!summary->gpu_missing) {
      summary->gpu_missing = vprof_frame_gpu_missing(frame);
   }
   if (frame->lag_ns != VPROF_NONE) {
      summary->lag_ns += frame->lag_ns;
      summary->lag_frame_ns += frame->budget.frame_ns;
   }
   vprof_value_add(&summary->counts.vertices, frame->counts.vertices);
   summary->counted_frames.vertices += frame->counts.vertices != VPROF_NONE;
   vprof_value_add(&summary->counts.primitives, frame->counts.primitives);
   summary->counted_frames.primitives += frame->counts.primitives != VPROF_NONE;
   vprof_value_add(&summary->counts.pixels, frame->counts.pixels);
   summary->counted_frames.pixels += frame->counts.pixels != VPROF_NONE;
}

static void
add_timed_frame(struct builder *builder, const struct vprof_frame *frame)
{
   struct vprof_summary *summary = builder->summary;
   uint64_t frame_ns = frame->budget.frame_ns;

   vprof_budget_add(&summary->budget, &frame->budget);
   add_traffic(&summary->traffic, &frame->traffic);
   vprof_value_add(&summary->guest_ns, frame->guest_ns);
   vprof_value_add(&summary->calls_issued, frame->calls);
   summary->draws_issued += frame->draws;
   add_host(summary, frame);
   summary->between_frames += frame->has_between;
   if (frame->has_kernel) {
      summary->kernel.submit_ns += frame->kernel.submit_ns;
      summary->kernel.wait_ns += frame->kernel.wait_ns;
      summary->kernel_frames++;
   }
   summary->ranked_frames += !frame->thinned;
   summary->ranked_gpu_frames += !frame->thinned && frame->gpu_ns != VPROF_NONE;

   if (frame_ns >= builder->lower_quartile_ns && frame_ns <= builder->upper_quartile_ns) {
      vprof_budget_add(&summary->typical, &frame->budget);
      summary->typical_frames++;
   }
   if (frame_ns >= summary->worst.budget.frame_ns) {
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
   bool waits = !context->off_screen && !(vprof_context_guesses_frames(context) &&
                                          context->frame_on == VPROF_FRAME_ON_FLUSH);

   return !waits && summary->frames_timed &&
          (summary->lag_ns / MOST_FRAMES_AHEAD > summary->lag_frame_ns ||
           (summary->gpu_frames &&
            summary->gpu_ns / summary->gpu_frames > median_ns + median_ns / 2));
}

void
vprof_summary_init(struct vprof_summary *summary, const struct vprof_profile *profile,
                   const struct vprof_recorded_context *context, struct vprof_frame_range range)
{
   struct builder builder = {.summary = summary, .passes = {.visit = add_pass, .data = summary}};

   *summary = (struct vprof_summary){
      .profile = profile,
      .context = context,
      .range = range,
      .guest_ns = VPROF_NONE,
      .calls_issued = VPROF_NONE,
      .traffic = VPROF_NO_TRAFFIC,
      .counts = {VPROF_NONE, VPROF_NONE, VPROF_NONE},
      .passes_by_gpu = context->samples[VPROF_SAMPLE_VALID],
      .programs_by_gpu = context->samples[VPROF_SAMPLE_VALID] && vprof_context_times_draws(context),
   };
   summary->traffic.uploads = summary->traffic.upload_bytes = 0;
   vprof_tally_init(&summary->passes);
   vprof_tally_init(&summary->programs);
   vprof_tally_init(&summary->stalls);
   vprof_tally_init(&summary->functions);

   vprof_timed_frames_init(&builder.timed, context, range);
   find_frame_stats(&builder);
   vprof_walk(context, &(struct vprof_visitor){add_call, add_frame, &builder, NULL});
   vprof_pass_builder_flush(&builder.passes);
   vprof_timed_frames_finish(&builder.timed);
   if (vprof_frame_range_has(range, builder.end_frame))
      summary->unfinished_draws = builder.draws;

   if (context->apitrace)
      summary->draws_joined = VPROF_NONE;
   if (!summary->frames_timed)
      summary->gpu_missing = "no-timed-frames";
   summary->runs_ahead = runs_ahead(summary);
   summary->limit =
      summary->runs_ahead ? VPROF_LIMIT_UNKNOWN : vprof_budget_limit(&summary->typical);
   vprof_tally_rank(&summary->passes, summary->passes_by_gpu && summary->ranked_gpu_frames > 1);
   vprof_tally_rank(&summary->programs, summary->programs_by_gpu && summary->ranked_frames > 1);
   vprof_tally_rank(&summary->stalls, false);
   vprof_tally_rank(&summary->functions, false);
}

void
vprof_summary_finish(struct vprof_summary *summary)
{
   vprof_tally_finish(&summary->passes);
   vprof_tally_finish(&summary->programs);
   vprof_tally_finish(&summary->stalls);
   vprof_tally_finish(&summary->functions);
}
