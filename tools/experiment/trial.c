/* SPDX-License-Identifier: MIT */

#include "trial.h"

#include <errno.h>
#include <unistd.h>

#include "analysis/verdict.h"
#include "launch/children.h"
#include "launch/install.h"
#include "output/progress.h"
#include "output/text.h"

#define MAX_SECONDS     86400
#define TICK_NS         (100 * VPROF_MS)
#define MAX_RESERVE_NS  (1 * VPROF_S) /* for ending the program */
#define SURVIVOR_MS     3000
#define REFERENCE_EVERY 4 /* replays */

/* With fewer, one lucky stretch could end an experiment. */
#define ROUNDS_TO_STOP 8

/* When to look, in percent of the time allowed. The last look is at the end. */
static const unsigned look_at[VPROF_MAX_LOOKS - 1] = {10, 20, 40, 70};

struct run {
   struct vprof_trial *trial;
   struct vprof_session session;
   struct vprof_experiment *experiment;
   struct vprof_progress progress;
   struct vprof_family family;
   char *replay_log;
   uint64_t start_ns;
   uint64_t deadline_ns;
   unsigned looks;
};

bool
vprof_trial_parse(struct vprof_trial *trial, const struct vprof_trial_options *given,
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

static bool
publish_plan(struct run *run, GError **error)
{
   struct vprof_trial *trial = run->trial;
   g_autofree char *path = g_build_filename(run->session.folder, "experiment", NULL);
   g_autofree char *marker = g_strconcat("VIRGLPROF_EXPERIMENT=", path, NULL);
   const char *frame_on = g_environ_getenv(run->session.env, "VIRGLPROF_FRAME_ON");

   /* The first frame under a stub compiles it. Where a swap lets the guest run a
    * frame ahead of the host, the second still waits for the first.
    */
   unsigned settling = run->session.transport == VPROF_TRANSPORT_DEVICE ? 2 : 1;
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
   if (!g_file_set_contents_full(path, (char *)&first, sizeof(first), G_FILE_SET_CONTENTS_NONE,
                                 0600, error))
      return false;

   run->experiment = vprof_experiment_map(path);
   vprof_env_set(&run->session.env, "VIRGLPROF_EXPERIMENT", path);
   run->family.marker = g_intern_string(marker);
   vprof_env_set(&run->session.env, "VIRGLPROF_STUB", NULL);
   if (!trial->target->given->only_program)
      vprof_env_set(&run->session.env, "VIRGLPROF_ONLY_PROGRAM", NULL);
   return run->experiment || vprof_fail(error, "cannot map %s: %s", path, g_strerror(errno));
}

/* Returns true if the answer is clear, and the same as at the look before. */
static bool
look(struct run *run)
{
   struct vprof_evidence *evidence = &run->trial->evidence;
   g_auto(GStrv) paths = vprof_session_captures(&run->session);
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

static bool
look_if_due(struct run *run)
{
   uint64_t percent = (vprof_monotonic_ns() - run->start_ns) * 100 / run->trial->allowed_ns;
   unsigned before = run->looks;

   while (run->looks < G_N_ELEMENTS(look_at) && percent >= look_at[run->looks])
      run->looks++;
   return run->looks > before && look(run);
}

static bool
fail_crashed(const struct run *run, int status, GError **error)
{
   const char *name = run->trial->target->command[0];
   uint32_t stubs =
      vprof_stubs_that_apply(vprof_experiment_block(run->experiment).stubs, run->experiment->seen);
   g_autofree char *how = vprof_status_text(status);
   g_autofree char *said = run->replay_log ? vprof_log_tail(run->replay_log) : NULL;

   if (said && *said)
      vprof_say("the replayer said: %s", said);
   vprof_session_explain(&run->session, true);
   if (!stubs)
      return vprof_fail(error, "'%s' %s, while nothing was stubbed", name, how);
   return vprof_fail(error,
                     "'%s' %s, while %s was stubbed. To see whether that is the cause: "
                     "virglprof run --stub %s ...",
                     name, how, vprof_stub_list(stubs).text, vprof_stub_list(stubs).text);
}

/* A launcher may exit and leave the program running. What has stopped drawing is something else. */
static bool
lives_on(const struct run *run, uint64_t ended_ns)
{
   uint32_t now_ms = (uint32_t)(vprof_monotonic_ns() / VPROF_MS);

   return (vprof_monotonic_ns() - ended_ns < SURVIVOR_MS * VPROF_MS ||
           (run->experiment->leader && now_ms - run->experiment->leader_seen_ms < SURVIVOR_MS)) &&
          vprof_family_signal(&run->family, 0);
}

/* Runs the program once, and sets the ending. */
static bool
play(struct run *run, GError **error)
{
   struct vprof_trial *trial = run->trial;
   bool is_trace = trial->target->is_trace;
   enum vprof_program_state state;
   uint64_t running_ns = 0;
   int status = 0;

   /* A replayer's standard output has only a frame rate, which the stubs make meaningless.
    * Its warnings are the same each time, so they are shown once.
    */
   if (trial->replays)
      unlink(run->replay_log);
   GPid pid = vprof_program_start(trial->target->command, run->session.env, !is_trace,
                                  trial->replays ? run->replay_log : NULL, error);
   if (!pid)
      return false;
   if (is_trace && !trial->replays)
      trial->evidence.one_replay = (uint64_t)pid;

   run->family.program = pid;
   trial->ending = VPROF_ENDING_TIME_UP;
   do {
      uint64_t now_ns = vprof_monotonic_ns();

      vprof_progress_show(&run->progress, now_ns - run->start_ns,
                          run->experiment->next_block / trial->arm_count);
      running_ns = run->family.program ? now_ns : running_ns;
      state = vprof_program_wait(&run->family, MIN(TICK_NS, vprof_minus(run->deadline_ns, now_ns)),
                                 &status);
      if (state == VPROF_PROGRAM_ENDED && !status && !is_trace && lives_on(run, running_ns))
         state = VPROF_PROGRAM_RUNNING;
      if (state == VPROF_PROGRAM_RUNNING && !is_trace && look_if_due(run))
         trial->ending = VPROF_ENDING_CLEAR;
   } while (state == VPROF_PROGRAM_RUNNING && trial->ending != VPROF_ENDING_CLEAR &&
            vprof_monotonic_ns() < run->deadline_ns);

   if (state == VPROF_PROGRAM_INTERRUPTED)
      trial->ending = VPROF_ENDING_INTERRUPTED;
   if (state != VPROF_PROGRAM_ENDED)
      return true;

   trial->ending = VPROF_ENDING_EXITED;
   vprof_progress_clear(&run->progress);
   return !status || fail_crashed(run, status, error);
}

static bool
replay_often(struct run *run, GError **error)
{
   struct vprof_trial *trial = run->trial;
   uint64_t stubbed_ns = 0, unstubbed_ns = 0; /* how long each kind of replay took last */

   run->replay_log = g_build_filename(run->session.folder, "replay.log", NULL);
   for (;;) {
      uint64_t start_ns = vprof_monotonic_ns(), left_ns = vprof_minus(run->deadline_ns, start_ns);
      bool reference = trial->replays % REFERENCE_EVERY == 1 &&
                       left_ns > (unstubbed_ns ? unstubbed_ns + stubbed_ns : stubbed_ns * 5 / 2);

      trial->ending = VPROF_ENDING_TIME_UP;
      if (left_ns < stubbed_ns * 9 / 8)
         return true;

      /* The last replay may have left without destroying its context. */
      run->experiment->leader = run->experiment->block = 0;
      run->experiment->running = !reference;
      if (!play(run, error))
         return false;
      /* A replay that ends no frame will not end one the next time. */
      if (trial->ending != VPROF_ENDING_EXITED ||
          (++trial->replays && !run->experiment->next_block))
         return true;

      *(reference ? &unstubbed_ns : &stubbed_ns) = vprof_monotonic_ns() - start_ns;
      trial->evidence.paired |= reference;
      if (trial->evidence.paired && !reference && look_if_due(run)) {
         trial->ending = VPROF_ENDING_CLEAR;
         return true;
      }
   }
}

bool
vprof_trial_run(struct vprof_trial *trial, GError **error)
{
   uint64_t reserve_ns = MIN(trial->allowed_ns / 8, MAX_RESERVE_NS);
   struct run run = {.trial = trial, .start_ns = vprof_monotonic_ns()};

   run.deadline_ns = run.start_ns + trial->allowed_ns - reserve_ns;
   trial->evidence.one_replay = VPROF_NONE;
   vprof_progress_init(&run.progress, trial->allowed_ns);

   bool ran = vprof_target_start(trial->target, &run.session, error) && publish_plan(&run, error) &&
              (trial->target->is_trace ? replay_often(&run, error) : play(&run, error));

   vprof_progress_clear(&run.progress);
   /* A replayer has nothing to save, and would report the signal as a crash. */
   if (run.family.marker)
      vprof_program_stop(&run.family, trial->target->is_trace ? 0 : reserve_ns / 2);
   vprof_session_abort(&run.session);
   if (ran && trial->ending != VPROF_ENDING_CLEAR)
      look(&run);
   if (ran)
      vprof_session_explain(&run.session, false);

   g_free(run.replay_log);
   vprof_experiment_unmap(run.experiment);
   vprof_session_finish(&run.session);
   trial->elapsed_ns = vprof_monotonic_ns() - run.start_ns;
   return ran;
}

void
vprof_trial_finish(struct vprof_trial *trial)
{
   vprof_profile_destroy((struct vprof_profile *)trial->evidence.profile);
}

const struct vprof_context *
vprof_trial_context(const struct vprof_trial *trial)
{
   const struct vprof_profile *profile = trial->evidence.profile;
   g_autofree char *selector =
      trial->context == VPROF_NONE ? NULL : g_strdup_printf("%" G_GUINT64_FORMAT, trial->context);

   return profile ? vprof_profile_choose(profile, selector, NULL) : NULL;
}

void
vprof_trial_add_notes(const struct vprof_trial *trial, GPtrArray *notes)
{
   const struct vprof_context *context = vprof_trial_context(trial);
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
   if (trial->paced)
      g_ptr_array_add(notes, g_strdup("Each frame was made to wait for the GPU, as the program "
                                      "does not. So the guest's and the host's times add up."));
}

char *
vprof_trial_shortfall(const struct vprof_trial *trial)
{
   unsigned rounds = trial->finding.rounds;
   const struct vprof_context *context = vprof_trial_context(trial);
   const char *what = trial->target->is_trace ? "trace" : "program";
   bool exited = trial->ending == VPROF_ENDING_EXITED;

   if (trial->ending == VPROF_ENDING_INTERRUPTED)
      return g_strdup("The experiment was interrupted too soon.");
   if (!context && trial->evidence.profile && trial->context != VPROF_NONE)
      return g_strdup_printf("The %s made no context %" G_GUINT64_FORMAT ".", what, trial->context);
   if (!context) {
      return g_strdup_printf("The %s %s a GL context on virglprof's Mesa. 'virglprof doctor' lists "
                             "what bypasses it.",
                             what, exited ? "exited without making" : "has not made");
   }
   if (!context->frames->len && trial->target->given->frames)
      return g_strdup_printf("The %s did not reach frames %s.", what, trial->target->given->frames);
   if (!context->frames->len && !exited &&
       !(context->boundaries_seen & ~(1u << VPROF_FRAME_ON_FLUSH)))
      return g_strdup_printf("The %s ended no frame in time. If it is only slow, raise --seconds; "
                             "if it never swaps, try --frame-on flush.",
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
