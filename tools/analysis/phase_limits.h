/* SPDX-License-Identifier: MIT */

/* Sums the frames of each phase, and those of all, to find what limits them.
 *
 * All of the time counts, but for a hitch that does not recur: a load or a pause says nothing of
 * how to make frames shorter.
 */

#ifndef VPROF_PHASE_LIMITS_H
#define VPROF_PHASE_LIMITS_H

#include "cap.h"
#include "hitches.h"

struct vprof_phase {
   uint64_t phase; /* first, for sorting */
   uint64_t pid, context;
   uint64_t first_frame, last_frame, frames;
   uint64_t wall_ns, frame_ns;
   uint64_t hitches;
   enum vprof_limit limit;
   const char *limit_word;
   double limit_share; /* of the time that counts, or NAN */
   struct vprof_cap cap;
   bool has_backlog; /* its limit is a stage that falls behind, which no single frame shows */
};

/* Starts as zeros, but for the first three. */
struct vprof_phase_builder {
   GArray *phases;                    /* gets a struct vprof_phase for each */
   struct vprof_metric_sums *counted; /* gets the frames that count */
   bool counts_all;                   /* even hitches that do not recur */

   unsigned index; /* among the context's */
   struct vprof_phase phase;
   struct vprof_metric_sums sums;
   GArray *paced; /* of struct vprof_paced_frame, or NULL */
   /* The longest hitch of each limit is held back, until it is known whether it recurs. */
   struct vprof_held_hitch {
      struct vprof_metrics frame;
      uint64_t excess_ns, next_excess_ns;
   } held[VPROF_LIMIT_COUNT];
};

/* `capped` if that holds, and otherwise the largest of the other shares. */
enum vprof_limit vprof_limit_under_cap(const struct vprof_metrics *total, bool holds);

/* Takes the timed frames in order. The hitch is NULL for one that is none. */
void vprof_phase_builder_add(struct vprof_phase_builder *builder, const struct vprof_frame *frame,
                             const struct vprof_hitch *hitch);
void vprof_phase_builder_flush(struct vprof_phase_builder *builder);

#endif
