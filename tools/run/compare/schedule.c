/* SPDX-License-Identifier: MIT */

#include "schedule.h"

#include <inttypes.h>

#include "run/system/children.h"

#define ROUNDS_TO_STOP 5
#define MOST_ROUNDS    15

/* In durations: how long a program gets to settle, and to make its first swap. */
#define SETTLE_TIMES 10
#define SWAP_TIMES   3

static bool
is_out_of_time(struct vprof_schedule *schedule)
{
   uint64_t elapsed_ns = vprof_monotonic_ns() - schedule->start_ns;

   vprof_progress_show(&schedule->progress, elapsed_ns, schedule->rounds->len, NULL);
   if (vprof_children_stop_signal())
      schedule->ending = VPROF_ENDING_INTERRUPTED;
   else if (schedule->allowed_ns && elapsed_ns >= schedule->allowed_ns)
      schedule->ending = VPROF_ENDING_TIME_UP;
   return schedule->ending != VPROF_ENDING_CLEAR;
}

static bool
is_timed(void *data, const struct vprof_variant_run *run)
{
   struct vprof_schedule *schedule = data;
   uint64_t first = run->variant->first_frame;

   if (is_out_of_time(schedule) || run->ends->len > schedule->frames.last)
      return true;
   if (!schedule->duration_ns)
      return false;
   if (!first)
      return vprof_frame_ends_since(run->ends, 1) >= SETTLE_TIMES * schedule->duration_ns;
   return vprof_frame_ends_since(run->ends, first) >= schedule->duration_ns;
}

/* A program may flush for some time before it first swaps. */
static bool
is_warm(void *data, const struct vprof_variant_run *run)
{
   struct vprof_schedule *schedule = data;
   const GArray *ends = run->ends;

   if (run->frame_on == VPROF_FRAME_ON_AUTO && ends->len &&
       vprof_frame_end_at(ends, 0)->frame_on != VPROF_FRAME_ON_SWAP &&
       vprof_frame_ends_since(ends, 1) < SWAP_TIMES * schedule->duration_ns)
      return is_out_of_time(schedule);
   if (!run->variant->first_frame && schedule->duration_ns)
      run->variant->first_frame = vprof_frame_ends_settled(ends, schedule->duration_ns);
   return (run->variant->first_frame && !schedule->frames.first) || is_timed(schedule, run);
}

static bool
is_on_virgl(const struct vprof_variant *variant)
{
   return !variant->workload.plan.local && variant->workload.plan.transport != VPROF_TRANSPORT_NONE;
}

static bool
warm_up(struct vprof_schedule *schedule, GError **error)
{
   uint64_t *base = &schedule->variants[VPROF_BASE].first_frame,
            *with = &schedule->variants[VPROF_WITH].first_frame;
   uint64_t fewest = UINT64_MAX;
   bool all_exited = true;

   for (unsigned i = VPROF_VARIANTS; i-- && !is_out_of_time(schedule);) {
      struct vprof_variant *variant = &schedule->variants[i];
      g_auto(vprof_variant_run)
         run = {variant, is_on_virgl(variant), schedule->frame_on, schedule->waits,
                is_warm, .data = schedule};

      variant->first_frame = schedule->frames.first;
      if (!vprof_variant_run_once(&run, error))
         return false;
      if (run.ends->len)
         schedule->frame_on = vprof_frame_end_at(run.ends, 0)->frame_on;
      /* Else one side's frames might say only how fast it can issue them. */
      schedule->waits |= vprof_experiment_paces(schedule->frame_on,
                                                variant->context && variant->context->off_screen);
      all_exited &= run.exited;
      fewest = MIN(fewest, run.ends->len);
   }

   if (all_exited)
      schedule->duration_ns = 0;
   /* Both leave out the same frames, unless the slower would take too long over the other's. */
   if (!*base || !*with)
      *base = *with = 0;
   else if (MAX(*base, *with) < fewest)
      *base = *with = MAX(*base, *with);
   return true;
}

static struct vprof_frame_range
timed_frames(const struct vprof_schedule *schedule, const struct vprof_variant_run *run)
{
   uint64_t last = MIN(run->ends->len - 1, schedule->frames.last);
   uint64_t first = run->variant->first_frame;

   if (!first || (first > last && !schedule->frames.first))
      first = vprof_first_timed_frame(last + 1);
   return (struct vprof_frame_range){first, last};
}

/* The timer counts frames through all the contexts that a program makes in turn. */
static void
divide(struct vprof_division *division, const struct vprof_variant *variant,
       struct vprof_frame_range frames)
{
   uint64_t before = 0;

   for (unsigned i = 0; variant->context && i < variant->profile->contexts->len; i++) {
      const struct vprof_recorded_context *context = variant->profile->contexts->pdata[i];
      struct vprof_summary summary;

      if (before > frames.last ||
          (context != variant->context && !vprof_came_in_turn(context, variant->context)))
         continue;
      vprof_summary_init(
         &summary, variant->profile, context,
         (struct vprof_frame_range){vprof_minus(frames.first, before), frames.last - before});
      if (summary.sums.frames)
         vprof_division_add(division, &summary);
      vprof_summary_finish(&summary);
      before += context->frames->len;
   }
}

static bool
run_variant(struct vprof_schedule *schedule, unsigned variant, bool recorded,
            struct vprof_variant_run *run, GError **error)
{
   *run = (struct vprof_variant_run){
      &schedule->variants[variant],
      recorded,
      schedule->frame_on,
      schedule->waits,
      is_timed,
      .data = schedule,
   };
   if (!vprof_variant_run_once(run, error) || is_out_of_time(schedule))
      return false;
   return run->ends->len > schedule->frames.first ||
          vprof_fail(error, "'%s' did not reach frame %" PRIu64 " in the variant '%s': it had %s",
                     run->variant->workload.command[0], schedule->frames.first, run->variant->name,
                     vprof_text_counted(run->ends->len, "frame").text);
}

/* A program that goes by the clock shows the same in the same time, and one that counts frames in
 * the same frames. Only a trace, a range, or an end at the same frame says that it is the second.
 */
static void
measure(struct vprof_schedule *schedule, const struct vprof_variant_run *runs,
        struct vprof_run_pair *round)
{
   const struct vprof_variant_run *base = &runs[VPROF_BASE], *with = &runs[VPROF_WITH];
   const struct vprof_frame_range own[] = {timed_frames(schedule, base),
                                           timed_frames(schedule, with)};
   struct vprof_frame_range shared = {MAX(own[0].first, own[1].first),
                                      MIN(own[0].last, own[1].last)};
   bool exited = base->exited && with->exited;
   bool same = shared.first <= shared.last && (base->variant->workload.is_trace ||
                                               schedule->frames.last != VPROF_ALL_FRAMES.last ||
                                               (exited && own[0].last == own[1].last));

   for (unsigned i = 0; i < VPROF_VARIANTS; i++)
      vprof_timed_run_measure(&round->of[i], runs[i].ends, runs[i].start_ns, same ? shared : own[i],
                              shared);
   schedule->same_frames &= same;
   schedule->stopped |= !exited;
}

/* Returns false, perhaps with no error, if the round was not finished. */
static bool
run_round(struct vprof_schedule *schedule, unsigned first, GError **error)
{
   struct vprof_variant_run runs[VPROF_VARIANTS] = {0};
   struct vprof_run_pair round = {0};
   bool ran = run_variant(schedule, first, false, &runs[first], error) &&
              run_variant(schedule, !first, false, &runs[!first], error);

   for (unsigned i = 0; ran && i < VPROF_VARIANTS; i++) {
      g_auto(vprof_variant_run) run = {0};

      if (!schedule->variants[i].context)
         continue;
      ran = run_variant(schedule, i, true, &run, error);
      if (ran)
         divide(&round.of[i].division, run.variant, timed_frames(schedule, &run));
   }
   if (ran) {
      measure(schedule, runs, &round);
      g_array_append_val(schedule->rounds, round);
      schedule->outcome = vprof_outcome_of(schedule->rounds);
   }
   vprof_variant_run_finish(&runs[VPROF_BASE]);
   vprof_variant_run_finish(&runs[VPROF_WITH]);
   return ran;
}

static bool
has_enough(struct vprof_schedule *schedule)
{
   unsigned rounds = schedule->rounds->len;

   if (schedule->wanted_rounds)
      return rounds == schedule->wanted_rounds;
   return rounds >= ROUNDS_TO_STOP && (vprof_outcome_is_clear(&schedule->outcome) ||
                                       (rounds == MOST_ROUNDS && !schedule->allowed_ns));
}

bool
vprof_schedule_run(struct vprof_schedule *schedule, GError **error)
{
   schedule->rounds = g_array_new(false, false, sizeof(struct vprof_run_pair));
   schedule->start_ns = vprof_monotonic_ns();
   schedule->same_frames = true;
   vprof_progress_init(&schedule->progress, schedule->allowed_ns);

   /* In every two rounds, each variant goes first once. */
   bool goes_on = warm_up(schedule, error) && !is_out_of_time(schedule);
   for (unsigned first = 0; goes_on && !has_enough(schedule);) {
      first = schedule->rounds->len % 2 ? !first : g_random_boolean();
      goes_on = run_round(schedule, first, error);
   }
   vprof_progress_clear(&schedule->progress);
   schedule->elapsed_ns = vprof_monotonic_ns() - schedule->start_ns;
   if (*error)
      return false;
   if (!schedule->rounds->len && schedule->ending == VPROF_ENDING_INTERRUPTED)
      return vprof_fail(error, "interrupted before the first round was over");
   return schedule->rounds->len ||
          vprof_fail(error, "there was no time for one round; raise --seconds, or shorten the runs "
                            "with --duration or --frames");
}

void
vprof_schedule_finish(struct vprof_schedule *schedule)
{
   for (unsigned i = 0; i < VPROF_VARIANTS; i++)
      vprof_profile_destroy(schedule->variants[i].profile);
   g_clear_pointer(&schedule->rounds, g_array_unref);
}
