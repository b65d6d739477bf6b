/* SPDX-License-Identifier: MIT */

/* Runs two variants of a target in shuffled rounds, until their ratio is clear.
 *
 * Each is first run once to fill the caches, and to see where its start-up is over. In a round,
 * each is timed with the profiler off, and each that is on VirGL is then recorded.
 *
 * They take turns as whole runs, since a program that was stopped for the other's turn would see
 * its clock jump.
 */

#ifndef VPROF_SCHEDULE_H
#define VPROF_SCHEDULE_H

#include "run/experiment/runner.h"
#include "variant.h"

struct vprof_schedule {
   /* The caller sets these. */
   struct vprof_variant variants[VPROF_VARIANTS];
   struct vprof_frame_range frames;
   enum vprof_frame_on frame_on; /* auto is replaced by what the first runs show */
   uint64_t duration_ns;         /* of a run's timed frames, or 0 to let it end by itself */
   uint64_t allowed_ns;          /* or 0 */
   unsigned wanted_rounds;       /* or 0 for as many as it takes */

   /* The result. */
   GArray *rounds; /* of struct vprof_run_pair; at least one */
   struct vprof_outcome outcome;
   enum vprof_runner_ending ending;
   uint64_t elapsed_ns;
   bool waits;       /* each frame was made to wait for the GPU */
   bool stopped;     /* runs were, before they ended by themselves */
   bool same_frames; /* by number, in every round */

   /* While it runs. */
   struct vprof_progress progress;
   uint64_t start_ns;
};

typedef struct vprof_schedule vprof_schedule;

bool vprof_schedule_run(struct vprof_schedule *schedule, GError **error);
void vprof_schedule_finish(struct vprof_schedule *schedule);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vprof_schedule, vprof_schedule_finish)

#endif
