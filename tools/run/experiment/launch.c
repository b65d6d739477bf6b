/* SPDX-License-Identifier: MIT */

/* An experiment on a command or a trace, which is started for it. */

#include "running.h"
#include "util/intern.h"

#include <errno.h>
#include <unistd.h>

#include "run/launch/children.h"
#include "run/launch/install.h"

#define SURVIVOR_MS     3000
#define REFERENCE_EVERY 4 /* replays */

struct launch {
   struct vprof_run *run;
   struct vprof_session session;
   struct vprof_family family;
   char *replay_log;
};

static bool
publish_plan(struct launch *launch, GError **error)
{
   struct vprof_run *run = launch->run;
   char ***env = &launch->session.env;
   g_autofree char *path = g_build_filename(launch->session.folder, "experiment", NULL);
   g_autofree char *marker = g_strconcat("VIRGLPROF_EXPERIMENT=", path, NULL);
   struct vprof_experiment first =
      vprof_run_plan(run, launch->session.transport == VPROF_TRANSPORT_DEVICE,
                     g_environ_getenv(*env, "VIRGLPROF_FRAME_ON"));

   if (!g_file_set_contents_full(path, (char *)&first, sizeof(first), G_FILE_SET_CONTENTS_NONE,
                                 0600, error))
      return false;

   run->experiment = vprof_experiment_map(path);
   launch->family.marker = vprof_intern_string(marker);
   vprof_env_set(env, "VIRGLPROF_EXPERIMENT", path);
   vprof_env_set(env, "VIRGLPROF_STUB", NULL);
   vprof_env_set(env, "VIRGLPROF_CONTENTS", NULL);
   vprof_env_set(env, "VIRGLPROF_KEEP_SLOWER_THAN", NULL);
   if (!run->trial->target->given->only_program)
      vprof_env_set(env, "VIRGLPROF_ONLY_PROGRAM", NULL);
   return run->experiment || vprof_fail(error, "cannot map %s: %s", path, g_strerror(errno));
}

static bool
fail_crashed(const struct launch *launch, int status, GError **error)
{
   const char *name = launch->run->trial->target->command[0];
   uint32_t stubs = vprof_stubs_that_apply(vprof_experiment_block(launch->run->experiment).stubs,
                                           launch->run->experiment->seen);
   g_autofree char *how = vprof_status_text(status);
   g_autofree char *said = launch->replay_log ? vprof_log_tail(launch->replay_log) : NULL;

   if (said && *said)
      vprof_say("the replayer said: %s", said);
   vprof_session_explain(&launch->session, true);
   if (!stubs)
      return vprof_fail(error, "'%s' %s, while nothing was stubbed", name, how);
   return vprof_fail(error,
                     "'%s' %s, while %s was stubbed. To see whether that is the cause: "
                     "virglprof run --stub %s ...",
                     name, how, vprof_stub_list(stubs).text, vprof_stub_list(stubs).text);
}

/* A launcher may exit and leave the program running. What has stopped drawing is something else. */
static bool
lives_on(const struct launch *launch, uint64_t ended_ns)
{
   uint32_t now_ms = (uint32_t)(vprof_monotonic_ns() / VPROF_MS);

   return (vprof_monotonic_ns() - ended_ns < SURVIVOR_MS * VPROF_MS ||
           (launch->run->experiment->leader &&
            now_ms - launch->run->experiment->leader_seen_ms < SURVIVOR_MS)) &&
          vprof_family_signal(&launch->family, 0);
}

/* Runs the program once, and sets the ending. */
static bool
play(struct launch *launch, GError **error)
{
   struct vprof_runner *trial = launch->run->trial;
   bool is_trace = trial->target->is_trace;
   enum vprof_program_state state;
   uint64_t running_ns = 0;
   int status = 0;

   /* A replayer's standard output has only a frame rate, which the stubs make meaningless.
    * Its warnings are the same each time, so they are shown once.
    */
   if (trial->replays)
      unlink(launch->replay_log);
   GPid pid = vprof_program_start(trial->target->command, launch->session.env, !is_trace,
                                  trial->replays ? launch->replay_log : NULL, error);
   if (!pid)
      return false;
   if (is_trace && !trial->replays)
      trial->evidence.one_replay = (uint64_t)pid;

   launch->family.program = pid;
   trial->ending = VPROF_ENDING_TIME_UP;
   do {
      uint64_t now_ns = vprof_monotonic_ns();

      running_ns = launch->family.program ? now_ns : running_ns;
      state = vprof_program_wait(&launch->family, vprof_run_tick(launch->run), &status);
      if (state == VPROF_PROGRAM_ENDED && !status && !is_trace && lives_on(launch, running_ns))
         state = VPROF_PROGRAM_RUNNING;
      if (state == VPROF_PROGRAM_RUNNING && !is_trace && vprof_run_look_if_due(launch->run))
         trial->ending = VPROF_ENDING_CLEAR;
   } while (state == VPROF_PROGRAM_RUNNING && trial->ending != VPROF_ENDING_CLEAR &&
            vprof_monotonic_ns() < launch->run->deadline_ns);

   if (state == VPROF_PROGRAM_INTERRUPTED)
      trial->ending = VPROF_ENDING_INTERRUPTED;
   if (state != VPROF_PROGRAM_ENDED)
      return true;

   trial->ending = VPROF_ENDING_EXITED;
   vprof_progress_clear(&launch->run->progress);
   return !status || fail_crashed(launch, status, error);
}

static bool
replay_often(struct launch *launch, GError **error)
{
   struct vprof_runner *trial = launch->run->trial;
   uint64_t stubbed_ns = 0, unstubbed_ns = 0; /* how long each kind of replay took last */

   launch->replay_log = g_build_filename(launch->session.folder, "replay.log", NULL);
   for (;;) {
      uint64_t start_ns = vprof_monotonic_ns(),
               left_ns = vprof_minus(launch->run->deadline_ns, start_ns);
      bool reference = trial->replays % REFERENCE_EVERY == 1 &&
                       left_ns > (unstubbed_ns ? unstubbed_ns + stubbed_ns : stubbed_ns * 5 / 2);

      trial->ending = VPROF_ENDING_TIME_UP;
      if (left_ns < stubbed_ns * 9 / 8)
         return true;

      /* The last replay may have left without destroying its context. */
      launch->run->experiment->leader = launch->run->experiment->block = 0;
      launch->run->experiment->running = !reference;
      if (!play(launch, error))
         return false;
      /* A replay that ends no frame will not end one the next time. */
      if (trial->ending != VPROF_ENDING_EXITED ||
          (++trial->replays && !launch->run->experiment->next_block))
         return true;

      *(reference ? &unstubbed_ns : &stubbed_ns) = vprof_monotonic_ns() - start_ns;
      trial->evidence.paired |= reference;
      if (trial->evidence.paired && !reference && vprof_run_look_if_due(launch->run)) {
         trial->ending = VPROF_ENDING_CLEAR;
         return true;
      }
   }
}

static char **
list_captures(void *session)
{
   return vprof_session_captures(session);
}

bool
vprof_run_launch(struct vprof_run *run, GError **error)
{
   const struct vprof_workload *target = run->trial->target;
   struct launch launch = {.run = run};

   run->list_captures = list_captures;
   run->captures = &launch.session;

   bool ran = vprof_workload_start(target, &launch.session, error) &&
              publish_plan(&launch, error) &&
              (target->is_trace ? replay_often(&launch, error) : play(&launch, error));

   vprof_progress_clear(&run->progress);
   /* A replayer has nothing to save, and would report the signal as a crash. */
   if (launch.family.marker)
      vprof_program_stop(&launch.family, target->is_trace ? 0 : run->reserve_ns / 2);
   vprof_session_abort(&launch.session);
   if (ran) {
      vprof_run_look_last(run);
      vprof_session_explain(&launch.session, false);
   }

   g_free(launch.replay_log);
   vprof_session_finish(&launch.session);
   return ran;
}
