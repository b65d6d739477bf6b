/* SPDX-License-Identifier: MIT */

/* Runs an experiment on a program or a trace, until its answer is clear or its time is up.
 *
 * A command runs once, and is ended when the experiment is over. A trace is
 * replayed whole as often as there is time for, now and then with no stubs. A
 * program that was running already is left as it was found.
 */

#ifndef VPROF_RUNNER_H
#define VPROF_RUNNER_H

#include "analysis/experiment/rounds.h"
#include "run/launch/workload.h"
#include "util/progress.h"

enum vprof_runner_ending {
   VPROF_ENDING_CLEAR,
   VPROF_ENDING_TIME_UP,
   VPROF_ENDING_EXITED,
   VPROF_ENDING_INTERRUPTED,
};

struct vprof_runner {
   /* The caller sets these. */
   const struct vprof_workload *workload;
   const uint32_t *arms, *order; /* these four as in struct vprof_plan */
   unsigned arm_count, counting_arm;
   const char *contents; /* to capture, or NULL */
   /* Works out the answer afresh. The same answer twice running ends the experiment. */
   struct vprof_answer (*analyse)(void *data, const struct vprof_evidence *evidence);
   void *data;

   uint64_t allowed_ns; /* 0 to go on until there is an answer */
   uint64_t context;    /* to go by, or VPROF_NONE */

   /* The result. The first two are of the last check. */
   struct vprof_evidence evidence;
   struct vprof_answer answer;
   enum vprof_runner_ending ending;
   uint64_t elapsed_ns;
   unsigned replays; /* whole ones */
   bool in_vmm;      /* the host ran it, on a program of its guest */

   /* While it runs. */
   struct vprof_progress progress;
   uint64_t start_ns, deadline_ns;
   uint64_t reserve_ns; /* after the deadline, for ending */
   unsigned checks;
   uint64_t check_ns; /* when the next is due, from the start */
   uint32_t blocks;
   uint64_t moved_ns; /* when that number last grew */
   struct vprof_experiment *experiment;
   const struct vprof_launch *launch; /* of a program that was started */
   char *capture;                     /* of one that was running */
};

typedef struct vprof_runner vprof_runner;

/* Fails if the program cannot be run, or crashes. Otherwise there has been a last check. */
bool vprof_runner_run(struct vprof_runner *runner, GError **error);
void vprof_runner_finish(struct vprof_runner *runner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vprof_runner, vprof_runner_finish)

/* The context asked for, or else the one that ended most frames; or NULL if there is none. */
const struct vprof_recorded_context *vprof_runner_context(const struct vprof_runner *runner);

/* The two ways to run one, in start.c and attach.c, and what they share. */
bool vprof_runner_start(struct vprof_runner *runner, GError **error);
bool vprof_runner_attach(struct vprof_runner *runner, GError **error);

struct vprof_experiment vprof_runner_plan(struct vprof_runner *runner, bool in_vm);
/* Shows the progress until there is an ending, and sets that. */
void vprof_runner_wait(struct vprof_runner *runner, bool (*has_exited)(void *data), void *data);
/* Returns true if the answer is clear, and the same as at the check before. */
bool vprof_runner_check_if_due(struct vprof_runner *runner);
void vprof_runner_check_last(struct vprof_runner *runner);
/* The stubs in force at this moment. */
uint32_t vprof_runner_stubs(const struct vprof_runner *runner);

#endif
