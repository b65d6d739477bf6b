/* SPDX-License-Identifier: MIT */

/* Sums calls by pass, program, stall, function and group, to find the most expensive of each. */

#ifndef VPROF_RANKINGS_H
#define VPROF_RANKINGS_H

#include "passes.h"

/* It must stay where it is, once it has been initialised. */
struct vprof_rankings {
   struct vprof_tally passes;   /* by target and group */
   struct vprof_tally programs; /* by name and hash */
   struct vprof_tally stalls;   /* by the limit that each wait is charged to, call and object */
   struct vprof_tally functions, groups;
   bool passes_by_gpu, programs_by_gpu;
   /* The caller may set these. The first starts as true where there is no driver to see. */
   bool has_functions, has_groups;

   struct vprof_pass_builder builder;
};

void vprof_rankings_init(struct vprof_rankings *rankings,
                         const struct vprof_recorded_context *context);
void vprof_rankings_finish(struct vprof_rankings *rankings);

void vprof_rankings_add(struct vprof_rankings *rankings, const struct vprof_call *call);
/* Walks a context that this one waits for, and adds each call to the frame in which it was made, if
 * `counts` accepts that frame.
 */
void vprof_rankings_add_followed(struct vprof_rankings *rankings,
                                 const struct vprof_recorded_context *context,
                                 const struct vprof_recorded_context *followed,
                                 bool (*counts)(void *data, uint64_t frame), void *data);
/* Takes how many frames were added, and how many of them have GPU time. */
void vprof_rankings_rank(struct vprof_rankings *rankings, uint64_t frames, uint64_t gpu_frames);

/* Whether so few of the frames have a cost that a mean over all would pass it off as steady. */
static inline bool
vprof_is_rare(uint64_t frames_with, uint64_t frames)
{
   return frames_with * 10 < frames || (frames_with == 1 && frames > 2);
}

#endif
