/* SPDX-License-Identifier: MIT */

/* Runs an experiment on a program or a trace, until its answer is clear or its time is up.
 *
 * A command runs once, and is ended when the experiment is over. A trace is
 * replayed whole as often as there is time for, now and then with no stubs.
 */

#ifndef VPROF_TRIAL_H
#define VPROF_TRIAL_H

#include "series.h"
#include "target.h"

#define VPROF_DEFAULT_SECONDS 20

#define VPROF_SECONDS_OPTION(variable)            \
   VPROF_TEXT_OPTION("seconds", 0, variable, "N", \
                     "Take at most this long (default: " G_STRINGIFY(VPROF_DEFAULT_SECONDS) ")")

enum vprof_ending {
   VPROF_ENDING_CLEAR,
   VPROF_ENDING_TIME_UP,
   VPROF_ENDING_EXITED,
   VPROF_ENDING_INTERRUPTED,
};

struct vprof_trial {
   /* The caller sets these. */
   const struct vprof_target *target;
   uint64_t allowed_ns;
   const uint32_t *arms;
   unsigned arm_count;
   /* Works out the answer afresh. The same answer twice running ends the experiment. */
   struct vprof_finding (*look)(void *data, const struct vprof_evidence *evidence);
   void *data;

   struct vprof_evidence evidence; /* of the last look */
   struct vprof_finding finding;
   enum vprof_ending ending;
   uint64_t elapsed_ns;
   unsigned replays; /* whole ones */
   bool paced;       /* each frame was made to wait for the GPU */
};
typedef struct vprof_trial vprof_trial;

/* Reads the value of --seconds, which may be NULL. */
bool vprof_trial_parse_seconds(struct vprof_trial *trial, const char *text, GError **error);

/* Fails if the program cannot be run, or crashes. Otherwise there has been a last look. */
bool vprof_trial_run(struct vprof_trial *trial, GError **error);
void vprof_trial_finish(struct vprof_trial *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vprof_trial, vprof_trial_finish)

/* The context that ended most frames, or NULL if there was none at all. */
const struct vprof_context *vprof_trial_context(const struct vprof_trial *trial);
/* Says why there were too few rounds, and what to do about it. */
char *vprof_trial_shortfall(const struct vprof_trial *trial);

#endif
