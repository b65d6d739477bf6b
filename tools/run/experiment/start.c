/* SPDX-License-Identifier: MIT */

/* An experiment on a command or a trace, which is started for it. */

#include "runner.h"

#include <errno.h>
#include <unistd.h>

#include "run/system/children.h"
#include "run/system/install.h"
#include "util/intern.h"

#define SURVIVOR_MS     3000
#define REFERENCE_EVERY 4 /* replays */
#define FUTILE_CHECKS   4

struct start {
   struct vprof_runner *runner;
   struct vprof_launch launch;
   struct vprof_family family;
   char *replay_log;
   int status;        /* the program's, as from waitpid() */
   uint64_t ended_ns; /* when it had that */
};

static bool
publish_plan(struct start *start, GError **error)
{
   struct vprof_runner *runner = start->runner;
   char ***env = &start->launch.env;
   g_autofree char *path = g_build_filename(start->launch.folder.path, "experiment", NULL);
   g_autofree char *marker =
      g_strconcat(vprof_options[VPROF_OPTION_EXPERIMENT].variable, "=", path, NULL);
   struct vprof_experiment first =
      vprof_runner_plan(runner, start->launch.transport == VPROF_TRANSPORT_DEVICE);

   if (!g_file_set_contents_full(path, (char *)&first, sizeof(first), G_FILE_SET_CONTENTS_NONE,
                                 0600, error))
      return false;

   runner->experiment = vprof_experiment_map(path);
   start->family.marker = vprof_intern_string(marker);
   vprof_env_set_option(env, VPROF_OPTION_EXPERIMENT, path);
   vprof_env_set_option(env, VPROF_OPTION_STUB, NULL);
   vprof_env_set_option(env, VPROF_OPTION_CONTENTS, runner->contents);
   vprof_env_set_option(env, VPROF_OPTION_KEEP_SLOWER_THAN, NULL);
   if (!runner->workload->options[VPROF_OPTION_ONLY_PROGRAM].text)
      vprof_env_set_option(env, VPROF_OPTION_ONLY_PROGRAM, NULL);
   return runner->experiment || vprof_fail(error, "cannot map %s: %s", path, g_strerror(errno));
}

static bool
fail_crashed(const struct start *start, GError **error)
{
   const char *name = start->runner->workload->command[0];
   uint32_t stubs = vprof_runner_stubs(start->runner);
   struct vprof_short_text how = vprof_wait_status_text(start->status);
   g_autofree char *said = start->replay_log ? vprof_log_tail(start->replay_log) : NULL;

   if (said && *said)
      vprof_say("the replayer said: %s", said);
   vprof_launch_explain(&start->launch, true);
   if (!stubs)
      return vprof_fail(error, "'%s' %s, while nothing was stubbed", name, how.text);
   return vprof_fail(error,
                     "'%s' %s, while %s was stubbed. To see whether that is the cause: "
                     "virglprof run --stub %s ...",
                     name, how.text, vprof_stub_list(stubs).text, vprof_stub_list(stubs).text);
}

/* A launcher may exit and leave the program running. What has stopped drawing is something else. */
static bool
lives_on(const struct start *start)
{
   const struct vprof_experiment *experiment = start->runner->experiment;
   uint64_t now_ns = vprof_monotonic_ns();

   return (now_ns - start->ended_ns < SURVIVOR_MS * VPROF_MS ||
           (experiment->leader &&
            (uint32_t)(now_ns / VPROF_MS) - experiment->leader_seen_ms < SURVIVOR_MS)) &&
          vprof_family_signal(&start->family, 0);
}

static bool
has_exited(void *data)
{
   struct start *start = data;

   if (start->family.program) {
      if (!waitpid(start->family.program, &start->status, WNOHANG))
         return false;
      start->family.program = 0;
      start->ended_ns = vprof_monotonic_ns();
   }
   return start->status || start->runner->workload->is_trace || !lives_on(start);
}

/* Runs the program once, and sets the ending. A replayer's standard output has only a frame rate,
 * which the stubs make meaningless. Its warnings are the same each time, so they are shown once.
 */
static bool
run_once(struct start *start, GError **error)
{
   struct vprof_runner *runner = start->runner;
   bool is_trace = runner->workload->is_trace;
   struct vprof_child child = {runner->workload->command, start->launch.env,
                               is_trace ? VPROF_CHILD_REPLAYER : VPROF_CHILD_SUBJECT,
                               .log = runner->replays ? start->replay_log : NULL};

   if (child.log)
      unlink(child.log);
   start->family.program = vprof_child_start(child, error);
   if (!start->family.program)
      return false;
   if (is_trace && !runner->replays)
      runner->evidence.one_replay = (uint64_t)start->family.program;

   vprof_runner_wait(runner, has_exited, start);
   return runner->ending != VPROF_ENDING_EXITED || !start->status || fail_crashed(start, error);
}

static bool
replay_repeatedly(struct start *start, GError **error)
{
   struct vprof_runner *runner = start->runner;
   uint64_t stubbed_ns = 0, unstubbed_ns = 0; /* how long each kind of replay took last */

   start->replay_log = g_build_filename(start->launch.folder.path, "replay.log", NULL);
   for (;;) {
      uint64_t start_ns = vprof_monotonic_ns(),
               left_ns = vprof_minus(runner->deadline_ns, start_ns);
      bool reference = runner->replays % REFERENCE_EVERY == 1 &&
                       left_ns > (unstubbed_ns ? unstubbed_ns + stubbed_ns : stubbed_ns * 5 / 2);

      runner->ending = VPROF_ENDING_TIME_UP;
      if (left_ns < stubbed_ns * 9 / 8)
         return true;

      /* The last replay may have left without destroying its context. */
      runner->experiment->leader = runner->experiment->block = 0;
      runner->experiment->running = !reference;
      if (!run_once(start, error))
         return false;
      /* A replay that ends no frame will not end one the next time. */
      if (runner->ending != VPROF_ENDING_EXITED ||
          (++runner->replays && !runner->experiment->next_block))
         return true;

      *(reference ? &unstubbed_ns : &stubbed_ns) = vprof_monotonic_ns() - start_ns;
      runner->evidence.paired |= reference;
      /* Without a time limit, a trace too short to have a round would be replayed for ever. */
      if (!runner->allowed_ns && runner->checks > FUTILE_CHECKS && !runner->answer.rounds)
         return true;
      if (runner->evidence.paired && !reference && vprof_runner_check_if_due(runner)) {
         runner->ending = VPROF_ENDING_CLEAR;
         return true;
      }
   }
}

bool
vprof_runner_start(struct vprof_runner *runner, GError **error)
{
   const struct vprof_workload *workload = runner->workload;
   struct start start = {.runner = runner};

   runner->launch = &start.launch;

   bool ran = vprof_workload_start(workload, &start.launch, error) && publish_plan(&start, error) &&
              (workload->is_trace ? replay_repeatedly(&start, error) : run_once(&start, error));

   /* A replayer has nothing to save, and would report the signal as a crash. */
   if (start.family.marker)
      vprof_family_stop(&start.family, workload->is_trace ? 0 : runner->reserve_ns / 2);
   vprof_launch_abort(&start.launch);
   if (ran) {
      vprof_runner_check_last(runner);
      vprof_launch_explain(&start.launch, false);
   }

   runner->launch = NULL;
   g_free(start.replay_log);
   vprof_launch_finish(&start.launch);
   return ran;
}
