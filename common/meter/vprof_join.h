/* SPDX-License-Identifier: MIT */

/* Finds the host's records for a stretch of the guest's command stream.
 *
 * Both sides list their records in order of position, so the join is a merge:
 * exact, and in constant memory however large a frame is.
 */

#ifndef VPROF_JOIN_H
#define VPROF_JOIN_H

#include "common/base/vprof_clock.h"
#include "vprof_budget.h"
#include "vprof_cursor.h"
#include "vprof_frame.h"

/* Past this, the transfers of one submit are no longer matched to their calls. */
#define VPROF_MAX_QUEUED_TRANSFERS 1024

/* What the host did for one stretch. */
struct vprof_joined {
   bool lost;                 /* some of the host's records for it are missing */
   uint8_t slow_path, reason; /* the last that the host noted */
   struct vprof_host_cost cost;
   struct vprof_host_cost queued; /* transfers in front of a submit, which belong to other calls */
   uint64_t draws, links, bytes;
   uint64_t driver_thread_ns; /* plus 1, or 0 if it is not known */
   uint64_t overhead_ns;
   vprof_host_time arrived; /* when the host took up the last submit in it */
   uint64_t held_ns;        /* by other contexts, just before that */
   vprof_host_time end;     /* of its last command or GPU work */

   vprof_host_time gpu_start; /* of its first sample */
   uint64_t gpu_ns;
   uint64_t gpu_work_ns[VPROF_GPU_WORK_COUNT];
   uint64_t valid_samples;
   uint64_t invalid_samples;
   uint64_t counted_draws;
   struct vprof_counters_record counters; /* known only if known for each of those */
};

/* The caller sets the cursors, and the rest starts as 0. */
struct vprof_join {
   struct vprof_cursor host, gpu;
   uint64_t host_reach; /* positions up to here have been seen */
   uint64_t gpu_reach;

   struct {
      uint64_t bytes;
      struct vprof_host_cost cost;
   } queued[VPROF_MAX_QUEUED_TRANSFERS];
   uint64_t queued_submit;
   unsigned queued_first, queued_count;
};

/* Takes everything up to and including the position. */
void vprof_join_advance(struct vprof_join *join, uint64_t position, struct vprof_joined *out);
/* The same for the GPU's lane alone; it adds to `out`. */
void vprof_join_advance_gpu(struct vprof_join *join, uint64_t position, struct vprof_joined *out);

/* Whether every GPU sample up to the position has been delivered, good or bad. */
bool vprof_join_gpu_settled(const struct vprof_join *join, uint64_t position);

/* Finds the next transfer of this size in front of the position's submit. One that the
 * driver merged with another has changed size, and so stays with the submit.
 */
bool vprof_join_claim(struct vprof_join *join, uint64_t position, uint64_t bytes,
                      struct vprof_host_cost *cost);

/* The same for all that are left there, for a call that comes last in its submit. */
void vprof_join_claim_rest(struct vprof_join *join, uint64_t position,
                           struct vprof_host_cost *cost);

void vprof_joined_add(struct vprof_joined *sum, const struct vprof_joined *part);
void vprof_joined_take_slow_path(struct vprof_joined *joined,
                                 const struct vprof_command_record *command);
/* Takes any record of the GPU's lane. */
void vprof_joined_add_gpu(struct vprof_joined *sum, const struct vprof_record *record);

struct vprof_counts {
   uint64_t vertices, primitives, pixels;
};

/* These give VPROF_NONE for what was not measured of the whole stretch. */
static inline struct vprof_counts
vprof_joined_counts(const struct vprof_joined *joined)
{
   const struct vprof_counters_record *record = &joined->counters;
   uint64_t known = joined->counted_draws >= joined->draws ? record->known : 0;

   return (struct vprof_counts){
      known & VPROF_COUNTER_VERTICES ? record->vertices : VPROF_NONE,
      known & VPROF_COUNTER_PRIMITIVES ? record->primitives : VPROF_NONE,
      known & VPROF_COUNTER_PIXELS ? record->pixels : VPROF_NONE,
   };
}

uint64_t vprof_joined_gpu_ns(const struct vprof_joined *joined, bool gpu_settled);
void vprof_joined_to_frame(const struct vprof_joined *joined, bool gpu_settled,
                           struct vprof_frame *frame);
/* The GPU's part of those, which takes no notice of `lost`: for a guest that timed it itself. */
uint64_t vprof_joined_own_gpu_ns(const struct vprof_joined *joined, bool gpu_settled);
void vprof_joined_gpu_to_frame(const struct vprof_joined *joined, bool gpu_settled,
                               struct vprof_frame *frame);

#endif
