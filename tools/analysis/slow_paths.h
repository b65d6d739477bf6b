/* SPDX-License-Identifier: MIT */

/* What each slow path costs on both sides, and where it is taken.
 *
 * The guest gives its own time on most paths. This adds what the host did for the same calls, and
 * finds the paths that show only in a sequence of calls, which the host alone can give too.
 *
 * Only frames are counted, so a context that ends none, such as a worker's, has no findings. A
 * guest that was recorded alone cannot tell a wait from the work that it was for, so there a wait's
 * ceiling includes that work.
 */

#ifndef VPROF_ANALYSIS_SLOW_PATHS_H
#define VPROF_ANALYSIS_SLOW_PATHS_H

#include "tally.h"

#define VPROF_TRACKED_NAMES 64

struct vprof_slow_cost {
   union {
      struct {
         uint64_t count, bytes;
         uint64_t guest_ns, host_ns, gpu_ns;
         uint64_t wait_ns;
         uint64_t latency_ns;  /* the part of that in which the host had nothing to do */
         uint64_t unforced_ns; /* the part that is for work which the program had sent anyway */
         /* The fixed cost of the work that it cuts off from the rest, as a submit or a pass. */
         uint64_t split_host_ns, split_gpu_ns;
      };
      uint64_t values[10];
   };
};

struct vprof_slow_path_sum {
   struct vprof_slow_cost all, in_hitches;
   uint64_t frames; /* that took it */
   /* By stack, and by object and detail. Ranked at the end. */
   struct vprof_tally sites, objects;
};

/* Starts as zeros. */
struct vprof_slow_paths {
   struct vprof_slow_path_sum of[VPROF_SLOW_PATH_COUNT];
   uint64_t frames, hitches;
   uint64_t pixels, target_pixels;
   uint64_t last_load;  /* a frame's number */
   uint64_t usual_made; /* resources in a frame */
   /* A bit for each path that the latest call took, and that counted in the latest frame. */
   uint32_t of_call, of_frame;
   uint64_t of_frame_ns[VPROF_SLOW_PATH_COUNT]; /* the work and the latency of those */

   /* The frame being read. */
   struct vprof_slow_cost frame[VPROF_SLOW_PATH_COUNT];
   uint32_t taken;
   GArray *weights; /* for its sites and objects, or NULL */
   uint64_t pass, program, last_read_visit, visit;
   const char *target;
   bool forced;   /* the last submit, by a slow path */
   bool returned; /* to this target, needlessly so far */
   struct vprof_last_use {
      uint64_t name, when;
   } programs[VPROF_TRACKED_NAMES], targets[VPROF_TRACKED_NAMES];
   uint32_t blits[VPROF_SLOW_PATH_COUNT], all_blits; /* since the last GPU sample */
   uint64_t first_visit;                             /* of the frame */

   /* The work since the last submit and in this visit to a target, and the least that each has
    * been. */
   struct vprof_split {
      uint64_t host_ns, gpu_ns, draws;
      uint64_t least_ns;
   } submit, on_target;
};

/* Each takes only what is of frames that count. */
void vprof_slow_paths_add_call(struct vprof_slow_paths *paths, const struct vprof_call *call);
void vprof_slow_paths_add_news(struct vprof_slow_paths *paths,
                               const struct vprof_slow_path_news *news);
void vprof_slow_paths_add_frame(struct vprof_slow_paths *paths, const struct vprof_frame *frame,
                                bool is_hitch);
void vprof_slow_paths_rank(struct vprof_slow_paths *paths);
void vprof_slow_paths_finish(struct vprof_slow_paths *paths);

extern const char *const vprof_host_reason_words[VPROF_HOST_REASON_COUNT];

#endif
