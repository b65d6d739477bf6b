/* SPDX-License-Identifier: MIT */

#include "runner.h"

#include "run/system/children.h"
#include "sources/open.h"

#define TICK_NS        (100 * VPROF_MS)
#define MAX_RESERVE_NS (1 * VPROF_S)

/* With fewer, one lucky stretch could end an experiment. */
#define ROUNDS_TO_STOP 8

/* When to check the answer, in percent of the time allowed. The last check is at the end. */
static const unsigned check_at[VPROF_MAX_CHECKS - 1] = {10, 20, 40, 70};

struct vprof_experiment
vprof_runner_plan(struct vprof_runner *runner, bool in_vm)
{
   /* The first frame under a stub compiles it. Where a swap lets the guest run a
    * frame ahead of the host, the second still waits for the first.
    */
   unsigned settling = in_vm ? 2 : 1;
   runner->evidence.settling_frames = settling;

   /* A trace has only so many frames, so there a quick arm gets no more than a slow one. */
   struct vprof_experiment first = {
      .magic = VPROF_EXPERIMENT_MAGIC,
      .plan = {.seed = g_random_int(),
               .block_ms = 10,
               .min_frames = settling + 1,
               .max_frames = settling + (runner->workload->is_trace ? 2 : 6),
               .context = (uint32_t)runner->context + 1,
               .arm_count = runner->arm_count},
      .running = true,
   };
   memcpy(first.plan.arms, runner->arms, runner->arm_count * sizeof(*runner->arms));
   return first;
}

static bool
check(struct vprof_runner *runner)
{
   struct vprof_evidence *evidence = &runner->evidence;
   g_auto(GStrv) paths = runner->launch ? vprof_launch_captures(runner->launch)
                                        : g_strdupv((char *[]){runner->capture, NULL});
   uint64_t before = runner->answer.id, start_ns = vprof_monotonic_ns();

   vprof_profile_destroy((struct vprof_profile *)evidence->profile);
   evidence->profile = paths[0] ? vprof_profile_open(paths, NULL) : NULL;
   evidence->seen = runner->experiment->seen;
   runner->answer = runner->analyse(runner->data, evidence);

   /* The last check will have more to read than this one. */
   runner->deadline_ns -= vprof_monotonic_ns() - start_ns;
   return before && runner->answer.id == before && runner->answer.rounds >= ROUNDS_TO_STOP;
}

bool
vprof_runner_check_if_due(struct vprof_runner *runner)
{
   uint64_t percent = (vprof_monotonic_ns() - runner->start_ns) * 100 / runner->allowed_ns;
   unsigned before = runner->checks;

   while (runner->checks < G_N_ELEMENTS(check_at) && percent >= check_at[runner->checks])
      runner->checks++;
   return runner->checks > before && check(runner);
}

void
vprof_runner_check_last(struct vprof_runner *runner)
{
   if (runner->ending != VPROF_ENDING_CLEAR)
      check(runner);
}

/* A trace is checked only between replays. */
void
vprof_runner_wait(struct vprof_runner *runner, bool (*has_exited)(void *data), void *data)
{
   do {
      uint64_t now_ns = vprof_monotonic_ns();
      uint64_t pause_ns = MIN(TICK_NS, vprof_minus(runner->deadline_ns, now_ns));

      vprof_progress_show(&runner->progress, now_ns - runner->start_ns,
                          runner->experiment->next_block / runner->arm_count);
      vprof_children_sleep(0, -1, (int)((pause_ns + VPROF_MS - 1) / VPROF_MS));

      /* Ctrl-C reaches the program too, and its death by that is no crash. */
      bool exited = has_exited(data);
      if (vprof_children_stop_signal())
         runner->ending = VPROF_ENDING_INTERRUPTED;
      else if (exited)
         runner->ending = VPROF_ENDING_EXITED;
      else if (!runner->workload->is_trace && vprof_runner_check_if_due(runner))
         runner->ending = VPROF_ENDING_CLEAR;
      else
         runner->ending = VPROF_ENDING_TIME_UP;
   } while (runner->ending == VPROF_ENDING_TIME_UP && vprof_monotonic_ns() < runner->deadline_ns);
   vprof_progress_clear(&runner->progress);
}

uint32_t
vprof_runner_stubs(const struct vprof_runner *runner)
{
   return vprof_stubs_that_apply(vprof_experiment_block(runner->experiment).stubs,
                                 runner->experiment->seen);
}

bool
vprof_runner_run(struct vprof_runner *runner, GError **error)
{
   runner->start_ns = vprof_monotonic_ns();
   runner->reserve_ns = MIN(runner->allowed_ns / 8, MAX_RESERVE_NS);
   runner->deadline_ns = runner->start_ns + runner->allowed_ns - runner->reserve_ns;
   runner->evidence.one_replay = VPROF_NONE;
   vprof_progress_init(&runner->progress, runner->allowed_ns);

   bool ran = (runner->workload->pid ? vprof_runner_attach : vprof_runner_start)(runner, error);
   runner->elapsed_ns = vprof_monotonic_ns() - runner->start_ns;
   return ran;
}

void
vprof_runner_finish(struct vprof_runner *runner)
{
   vprof_profile_destroy((struct vprof_profile *)runner->evidence.profile);
   vprof_experiment_unmap(runner->experiment);
   g_free(runner->capture);
}

const struct vprof_recorded_context *
vprof_runner_context(const struct vprof_runner *runner)
{
   const struct vprof_profile *profile = runner->evidence.profile;
   g_autofree char *selector =
      runner->context == VPROF_NONE ? NULL : g_strdup_printf("%" G_GUINT64_FORMAT, runner->context);

   return profile ? vprof_profile_choose(profile, selector, NULL) : NULL;
}
