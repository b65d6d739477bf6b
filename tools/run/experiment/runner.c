/* SPDX-License-Identifier: MIT */

#include "running.h"

#include "analysis/verdict.h"
#include "util/text.h"

#define MAX_SECONDS    86400
#define TICK_NS        (100 * VPROF_MS)
#define MAX_RESERVE_NS (1 * VPROF_S)

/* With fewer, one lucky stretch could end an experiment. */
#define ROUNDS_TO_STOP 8

/* When to look, in percent of the time allowed. The last look is at the end. */
static const unsigned look_at[VPROF_MAX_LOOKS - 1] = {10, 20, 40, 70};

bool
vprof_runner_parse(struct vprof_runner *trial, const struct vprof_runner_options *given,
                   GError **error)
{
   const char *text = given->seconds;
   char *end = NULL;
   double seconds = text ? g_ascii_strtod(text, &end) : VPROF_DEFAULT_SECONDS;

   if ((end && *end) || !(seconds >= 1 && seconds <= MAX_SECONDS))
      return vprof_fail(error, "--seconds takes a number from 1 to %d, not '%s'", MAX_SECONDS,
                        text);
   trial->allowed_ns = (uint64_t)(seconds * VPROF_S);
   trial->context = VPROF_NONE;
   return vprof_cli_count("context", given->context, &trial->context, error);
}

struct vprof_experiment
vprof_run_plan(struct vprof_run *run, bool in_vm, const char *frame_on)
{
   struct vprof_runner *trial = run->trial;

   /* The first frame under a stub compiles it. Where a swap lets the guest run a
    * frame ahead of the host, the second still waits for the first.
    */
   unsigned settling = in_vm ? 2 : 1;
   trial->evidence.settling_frames = settling;
   trial->paced = !g_strcmp0(frame_on, "flush") || !g_strcmp0(frame_on, "marker");

   /* A trace has only so many frames, so there a quick arm gets no more than a slow one. */
   struct vprof_experiment first = {
      .magic = VPROF_EXPERIMENT_MAGIC,
      .plan = {.seed = g_random_int(),
               .block_ms = 10,
               .min_frames = settling + 1,
               .max_frames = settling + (trial->target->is_trace ? 2 : 6),
               .finish_each_frame = trial->paced,
               .context = (uint32_t)trial->context + 1,
               .arm_count = trial->arm_count},
      .running = true,
   };
   memcpy(first.plan.arms, trial->arms, trial->arm_count * sizeof(*trial->arms));
   return first;
}

/* Returns true if the answer is clear, and the same as at the look before. */
static bool
look(struct vprof_run *run)
{
   struct vprof_evidence *evidence = &run->trial->evidence;
   g_auto(GStrv) paths = run->list_captures(run->captures);
   struct vprof_finding *finding = &run->trial->finding;
   uint64_t before = finding->answer, start_ns = vprof_monotonic_ns();

   vprof_profile_destroy((struct vprof_profile *)evidence->profile);
   evidence->profile = paths[0] ? vprof_profile_open(paths, NULL) : NULL;
   evidence->seen = run->experiment->seen;
   *finding = run->trial->look(run->trial->data, evidence);

   /* The last look will have more to read than this one. */
   run->deadline_ns -= vprof_monotonic_ns() - start_ns;
   return finding->answer && finding->answer == before && finding->rounds >= ROUNDS_TO_STOP;
}

bool
vprof_run_look_if_due(struct vprof_run *run)
{
   uint64_t percent = (vprof_monotonic_ns() - run->start_ns) * 100 / run->trial->allowed_ns;
   unsigned before = run->looks;

   while (run->looks < G_N_ELEMENTS(look_at) && percent >= look_at[run->looks])
      run->looks++;
   return run->looks > before && look(run);
}

void
vprof_run_look_last(struct vprof_run *run)
{
   if (run->trial->ending != VPROF_ENDING_CLEAR)
      look(run);
}

uint64_t
vprof_run_tick(struct vprof_run *run)
{
   uint64_t now_ns = vprof_monotonic_ns();

   vprof_progress_show(&run->progress, now_ns - run->start_ns,
                       run->experiment->next_block / run->trial->arm_count);
   return MIN(TICK_NS, vprof_minus(run->deadline_ns, now_ns));
}

bool
vprof_runner_run(struct vprof_runner *trial, GError **error)
{
   struct vprof_run run = {
      .trial = trial,
      .start_ns = vprof_monotonic_ns(),
      .reserve_ns = MIN(trial->allowed_ns / 8, MAX_RESERVE_NS),
   };

   run.deadline_ns = run.start_ns + trial->allowed_ns - run.reserve_ns;
   trial->evidence.one_replay = VPROF_NONE;
   vprof_progress_init(&run.progress, trial->allowed_ns);

   bool ran = (trial->target->pid ? vprof_run_attach : vprof_run_launch)(&run, error);
   vprof_experiment_unmap(run.experiment);
   trial->elapsed_ns = vprof_monotonic_ns() - run.start_ns;
   return ran;
}

void
vprof_runner_finish(struct vprof_runner *trial)
{
   vprof_profile_destroy((struct vprof_profile *)trial->evidence.profile);
}

const struct vprof_recorded_context *
vprof_runner_context(const struct vprof_runner *trial)
{
   const struct vprof_profile *profile = trial->evidence.profile;
   g_autofree char *selector =
      trial->context == VPROF_NONE ? NULL : g_strdup_printf("%" G_GUINT64_FORMAT, trial->context);

   return profile ? vprof_profile_choose(profile, selector, NULL) : NULL;
}

void
vprof_runner_add_notes(const struct vprof_runner *trial, GPtrArray *notes)
{
   const struct vprof_recorded_context *context = vprof_runner_context(trial);
   uint32_t imposed = vprof_context_host_stubs(context);

   if (imposed)
      g_ptr_array_add(notes,
                      g_strdup_printf("The host stubs %s throughout, also in the frames that "
                                      "count as unstubbed.",
                                      vprof_stub_list(imposed).text));
   if (trial->evidence.seen & VPROF_SEEN_FOLLOWER && trial->context == VPROF_NONE)
      g_ptr_array_add(
         notes,
         g_strdup_printf("Several contexts end frames. These go by context %" G_GUINT64_FORMAT
                         ", which ends most; --context picks another.",
                         context->index));
   if (trial->paced || context->off_screen || context->frame_on == VPROF_FRAME_ON_FLUSH)
      g_ptr_array_add(notes, g_strdup("Each frame was made to wait for the GPU, as the program "
                                      "does not. So the guest's and the host's times add up."));
}

char *
vprof_runner_shortfall(const struct vprof_runner *trial)
{
   unsigned rounds = trial->finding.rounds;
   const struct vprof_recorded_context *context = vprof_runner_context(trial);
   const char *what = trial->target->is_trace ? "trace" : "program";
   bool exited = trial->ending == VPROF_ENDING_EXITED;

   if (trial->ending == VPROF_ENDING_INTERRUPTED)
      return g_strdup("The experiment was interrupted too soon.");
   if (!context && trial->evidence.profile && trial->context != VPROF_NONE)
      return g_strdup_printf("The %s made no context %" G_GUINT64_FORMAT ".", what, trial->context);
   if (!context && exited)
      return g_strdup_printf("The %s exited without making a GL context on virglprof's Mesa. "
                             "'virglprof doctor' lists what bypasses it.",
                             what);
   if (!context)
      return g_strdup_printf(
         "The %s has not made a GL context on virglprof's Mesa yet. If it is slow to "
         "start, raise --seconds; 'virglprof doctor' lists what bypasses it.",
         what);
   if (!context->frames->len && trial->target->given->frames)
      return g_strdup_printf("The %s did not reach frames %s.", what, trial->target->given->frames);
   if (!context->frames->len && !exited &&
       !(context->boundaries_seen & ~(1u << VPROF_FRAME_ON_FLUSH)))
      return g_strdup_printf("The %s ended no frame in time. If it is only slow, raise --seconds.",
                             what);
   if (!context->frames->len) {
      g_autofree char *advice = vprof_suggest_boundary(context);
      return g_strdup_printf("The %s ended no frame%s. %s", what, exited ? "" : " in time", advice);
   }

   struct vprof_short_text frames = vprof_text_count(context->frames->len);
   if (trial->replays && context->frames->len < trial->evidence.settling_frames + 2)
      return g_strdup_printf("The trace has too few frames to switch stubs in: %s.", frames.text);
   if (exited) {
      return g_strdup_printf("The program exited too soon, after %s frames and %u of the %d rounds "
                             "needed. Make it run longer.",
                             frames.text, rounds, VPROF_MIN_ROUNDS);
   }
   return g_strdup_printf("There was time for only %u of the %d rounds needed. Raise --seconds.",
                          rounds, VPROF_MIN_ROUNDS);
}
