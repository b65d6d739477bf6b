/* SPDX-License-Identifier: MIT */

#include "runner.h"

#include "run/system/children.h"
#include "sources/open.h"

#define TICK_NS        (100 * VPROF_MS)
#define MAX_RESERVE_NS (1 * VPROF_S)

/* With fewer, one lucky stretch could end an experiment. */
#define ROUNDS_TO_STOP 8

#define FIRST_CHECK_NS (2 * VPROF_S)
/* With no time limit, a program that has ended no block for this long is given up; and so is one
 * that has had this many rounds, as when nothing in it costs enough to measure.
 */
#define PATIENCE_NS (60 * VPROF_S)
#define MOST_ROUNDS 300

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
               .arm_count = runner->arm_count,
               .counting_arm = runner->counting_arm},
      .running = true,
   };
   memcpy(first.plan.arms, runner->arms, runner->arm_count * sizeof(*runner->arms));
   memcpy(first.plan.order, runner->order, runner->arm_count * sizeof(*runner->order));
   /* A program that goes on afterwards is spared the fixes that may spoil its data. */
#define X(name, safe) \
   first.plan.withheld |= runner->workload->pid && !(safe) ? VPROF_FIX_BIT(VPROF_FIX_##name) : 0;
   VPROF_FIXES(X)
#undef X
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
   uint64_t elapsed_ns = vprof_monotonic_ns() - runner->start_ns;
   unsigned before = runner->checks;

   /* Each look is a chance to be fooled, and reads all that there is. So they grow rarer, but
    * for one that may confirm an answer.
    */
   while (elapsed_ns >= runner->check_ns)
      runner->check_ns += ++runner->checks < 3 ? runner->check_ns : runner->check_ns / 4 * 3;
   if (runner->checks == before)
      return false;

   bool clear = check(runner);
   if (runner->answer.id)
      runner->check_ns = MIN(runner->check_ns, elapsed_ns + MAX(elapsed_ns / 4, FIRST_CHECK_NS));
   return clear;
}

void
vprof_runner_check_last(struct vprof_runner *runner)
{
   if (runner->ending != VPROF_ENDING_CLEAR)
      check(runner);
}

static bool
is_out_of_time(struct vprof_runner *runner)
{
   uint64_t now_ns = vprof_monotonic_ns();
   bool on_its_way = !runner->blocks && runner->workload->options[VPROF_OPTION_FRAMES].text;

   if (runner->experiment->next_block != runner->blocks || !runner->experiment->running ||
       on_its_way)
      runner->moved_ns = now_ns;
   runner->blocks = runner->experiment->next_block;
   if (!runner->allowed_ns && (now_ns - runner->moved_ns > PATIENCE_NS ||
                               runner->blocks / runner->arm_count > MOST_ROUNDS))
      runner->deadline_ns = now_ns;
   return now_ns >= runner->deadline_ns;
}

/* A trace is checked only between replays. */
void
vprof_runner_wait(struct vprof_runner *runner, bool (*has_exited)(void *data), void *data)
{
   do {
      uint64_t now_ns = vprof_monotonic_ns();
      uint64_t pause_ns = MIN(TICK_NS, vprof_minus(runner->deadline_ns, now_ns));

      vprof_progress_show(&runner->progress, now_ns - runner->start_ns,
                          runner->experiment->next_block / runner->arm_count, runner->answer.lead);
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
   } while (runner->ending == VPROF_ENDING_TIME_UP && !is_out_of_time(runner));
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
   uint64_t allowed_ns = runner->allowed_ns ? runner->allowed_ns : INT64_MAX;

   runner->start_ns = runner->moved_ns = vprof_monotonic_ns();
   runner->reserve_ns = MIN(allowed_ns / 8, MAX_RESERVE_NS);
   runner->deadline_ns = runner->start_ns + allowed_ns - runner->reserve_ns;
   runner->check_ns = MIN(allowed_ns / 10, FIRST_CHECK_NS);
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
