/* SPDX-License-Identifier: MIT */

/* Runs an experiment on a program or a trace, until its answer is clear or its time is up.
 *
 * A command runs once, and is ended when the experiment is over. A trace is
 * replayed whole as often as there is time for, now and then with no stubs. A
 * program that was running already is left as it was found.
 */

#ifndef VPROF_RUNNER_H
#define VPROF_RUNNER_H

#include "analysis/experiment/series.h"
#include "run/workload.h"

#define VPROF_DEFAULT_SECONDS 20

/* As given. */
struct vprof_runner_options {
   char *seconds, *context;
};

/* clang-format off */
#define VPROF_RUNNER_OPTIONS(given, target)                                                            \
   VPROF_TEXT_OPTION("pid", 0, &(target).pid, "PID",                                            \
                     "Use this running program, and leave it running"),                         \
   VPROF_TEXT_OPTION("seconds", 0, &(given).seconds, "N",                                       \
                     "Take at most this long (default: " G_STRINGIFY(VPROF_DEFAULT_SECONDS) ")"), \
   VPROF_HTML_OPTION(&(target).html),                                                           \
   VPROF_TEXT_OPTION("context", 0, &(given).context, "N",                                       \
                     "Go by this context's frames, not by those of the one that ends most")
/* clang-format on */

#define VPROF_RUNNER_OPERANDS "(-- COMMAND [ARGUMENT...] | TRACE | --pid PID)"

enum vprof_runner_ending {
   VPROF_ENDING_CLEAR,
   VPROF_ENDING_TIME_UP,
   VPROF_ENDING_EXITED,
   VPROF_ENDING_INTERRUPTED,
};

struct vprof_runner {
   /* The caller sets these. */
   const struct vprof_workload *target;
   const uint32_t *arms;
   unsigned arm_count;
   /* Works out the answer afresh. The same answer twice running ends the experiment. */
   struct vprof_finding (*look)(void *data, const struct vprof_evidence *evidence);
   void *data;

   uint64_t allowed_ns;
   uint64_t context; /* to go by, or VPROF_NONE */

   struct vprof_evidence evidence; /* of the last look */
   struct vprof_finding finding;
   enum vprof_runner_ending ending;
   uint64_t elapsed_ns;
   unsigned replays; /* whole ones */
   bool paced;       /* each frame was made to wait for the GPU */
};
typedef struct vprof_runner vprof_runner;

bool vprof_runner_parse(struct vprof_runner *trial, const struct vprof_runner_options *given,
                        GError **error);

/* Fails if the program cannot be run, or crashes. Otherwise there has been a last look. */
bool vprof_runner_run(struct vprof_runner *trial, GError **error);
void vprof_runner_finish(struct vprof_runner *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vprof_runner, vprof_runner_finish)

/* The context asked for, or else the one that ended most frames; or NULL if there is none. */
const struct vprof_recorded_context *vprof_runner_context(const struct vprof_runner *trial);
/* Adds sentences on what sets the run apart from the program's own. It must have a context. */
void vprof_runner_add_notes(const struct vprof_runner *trial, GPtrArray *notes);
/* Says why there were too few rounds, and what to do about it. */
char *vprof_runner_shortfall(const struct vprof_runner *trial);

#endif
