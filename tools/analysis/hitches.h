/* SPDX-License-Identifier: MIT */

/* Finds the frames that are much longer than their neighbours, and what differed in each.
 *
 * Lengths are known before the walk, so only the calls of those frames and of a few before each are
 * looked at.
 *
 * The limit is the share that grew most over the frames just before, and the cause is the call or
 * pass whose part in that share grew most. For `app` it is the sampled function, and for `frontend`
 * the GL call. For `idle`, or without samples, it is the call before which the time passed.
 */

#ifndef VPROF_HITCHES_H
#define VPROF_HITCHES_H

#include "culprit.h"
#include "grown_function.h"
#include "timed_frames.h"

struct vprof_hitch {
   uint64_t frame; /* first, for searching */
   uint64_t pid, context;
   uint64_t frame_ns, usual_ns, excess_ns;
   enum vprof_limit limit; /* what has the largest part of the excess */
   const char *limit_word;
   struct vprof_culprit culprit;  /* its cost is what it grew by, or VPROF_NONE */
   const char *cause, *backtrace; /* or NULL */
   const char *function;          /* that a CPU spent much of the excess in, or NULL */
};

/* Beside the two sides' own. */
#define VPROF_OTHER_THREADS VPROF_CPU_SIDES

struct vprof_hitch_finder {
   GArray *hitches; /* of struct vprof_hitch, in order */
   GArray
      *usual; /* of uint64_t, for each timed frame: its neighbours' length if it is long, or 0 */
   struct vprof_call_costs costs;
   struct vprof_function_costs functions[VPROF_OTHER_THREADS + 1];
   struct vprof_culprit grown_before[VPROF_CULPRIT_KINDS];
   double shares_ns[VPROF_LIMIT_COUNT]; /* a moving mean of the frames that are no hitch */
   unsigned frames_ahead;               /* of the host, in a row */
   uint64_t backlog_ns;                 /* what those have left it to do */
};

/* Neighbours count even if they are not among the chosen frames. The caller owns the hitches. */
void vprof_hitch_finder_init(struct vprof_hitch_finder *finder,
                             const struct vprof_recorded_context *context,
                             const struct vprof_timed_frames *chosen, GArray *hitches);
void vprof_hitch_finder_finish(struct vprof_hitch_finder *finder);

/* These take a timed frame's place. The last returns NULL if the frame is no hitch. */
void vprof_hitch_finder_add_call(struct vprof_hitch_finder *finder, uint64_t place,
                                 const struct vprof_call *call);
void vprof_hitch_finder_add_sample(struct vprof_hitch_finder *finder, uint64_t place,
                                   const struct vprof_cpu_sample *sample);
const struct vprof_hitch *vprof_hitch_finder_add_frame(struct vprof_hitch_finder *finder,
                                                       uint64_t place,
                                                       const struct vprof_frame *frame);

/* NULL if the frame is none of them. */
const struct vprof_hitch *vprof_hitches_find(const GArray *hitches, uint64_t frame);
bool vprof_hitches_have(const GArray *hitches, uint64_t frame);

/* Sums their excess by limit and call, most first. An entry's number is its limit, its label what
 * its hitches' causes have in common, and its frame the worst of them.
 */
void vprof_hitches_group(const GArray *hitches, struct vprof_tally *groups);

#endif
