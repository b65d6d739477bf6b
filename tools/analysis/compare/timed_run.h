/* SPDX-License-Identifier: MIT */

/* What `compare` measures: two variants of a target, each run once in a round. */

#ifndef VPROF_TIMED_RUN_H
#define VPROF_TIMED_RUN_H

#include "analysis/estimate.h"
#include "analysis/summary.h"
#include "frame_ends.h"

enum {
   VPROF_BASE,
   VPROF_WITH,
   VPROF_VARIANTS
};

/* What a mean frame's time goes to. The parts that are in use add up to the frame.
 *
 * The frame timer divides it into CPU time and waiting. A recorded run says in what proportions to
 * divide those further. A variant that has none, like the local driver, cannot be so divided, and
 * then the other's finer parts go to the coarse ones too.
 *
 * X(NAME, word, the coarse part that takes it, meaning)
 */
/* clang-format off */
#define VPROF_TIME_PARTS(X)                                                                        \
   X(CPU, "cpu", CPU, "the program and its GL driver, on the CPU")                                 \
   X(WAIT, "wait", WAIT, "waiting for rendering or the window system, or asleep")                  \
   X(APP, "app", CPU, "the program and Mesa's GL front end")                                       \
   X(GUEST_DRIVER, "guest-driver", CPU, "the guest's driver")                                      \
   X(IDLE, "idle", WAIT, "asleep, or without a CPU")                                               \
   X(GPU, "gpu", WAIT, "waiting for the GPU")                                                      \
   X(HOST_CPU, "host-cpu", HOST_CPU, "waiting for the host's renderer and GL driver")              \
   X(COMPILE, "compile", COMPILE, "waiting for the host to compile shaders")                       \
   X(UPLOAD, "upload", UPLOAD, "waiting for uploads to the host")                                  \
   X(READBACK, "readback", READBACK, "waiting for readbacks from the host")                        \
   X(SYNC, "sync", SYNC, "round trips to the host, and late fences")                               \
   X(PRESENT, "present", PRESENT, "getting the image from the host to the window")                 \
   X(HOST, "host", WAIT, "waiting for a host that does not say for what")
/* clang-format on */

enum vprof_time_part {
#define X(name, ...) VPROF_TIME_##name,
   VPROF_TIME_PARTS(X)
#undef X
   VPROF_TIME_PART_COUNT
};

extern const struct vprof_time_part_info {
   const char *word;
   enum vprof_time_part coarse;
   const char *meaning;
} vprof_time_parts[VPROF_TIME_PART_COUNT];

/* Of a variant's recorded run. Starts as zeros. */
struct vprof_division {
   double cpu_ns[VPROF_TIME_PART_COUNT], wait_ns[VPROF_TIME_PART_COUNT];
   uint64_t frames;
   uint64_t period_ns; /* of a cap that holds, or 0 */
};

void vprof_division_add(struct vprof_division *division, const struct vprof_summary *summary);

/* A variant's run in one round. The times are of a mean timed frame. */
struct vprof_timed_run {
   struct vprof_frame_range frames;
   double frame_ns, cpu_ns;
   double shared_ns;   /* over the frame numbers that both variants timed, or NAN */
   double start_up_ns; /* from the program's start to its first timed frame */
   struct vprof_division division;
};

/* The range holds at least one of the frames, and not frame 0. */
void vprof_timed_run_measure(struct vprof_timed_run *run, const GArray *ends, uint64_t start_ns,
                             struct vprof_frame_range frames, struct vprof_frame_range shared);

struct vprof_run_pair {
   struct vprof_timed_run of[VPROF_VARIANTS];
};

struct vprof_part_change {
   enum vprof_time_part part;
   double ns[VPROF_VARIANTS];
   struct vprof_estimate difference_ns;
};

/* Bounds are NAN with too few rounds. */
struct vprof_outcome {
   double frame_ns[VPROF_VARIANTS], start_up_ns[VPROF_VARIANTS];
   uint64_t period_ns[VPROF_VARIANTS]; /* of vsync or a limiter that holds it, or 0 */
   struct vprof_estimate ratio;        /* of the second's frame to the base's */
   /* The same by frame number, where that tells another story. The ratio's bounds then hold both.
    */
   double shared_ratio;
   struct vprof_part_change parts[VPROF_TIME_PART_COUNT]; /* the largest difference first */
   unsigned part_count;
};

/* Takes an array of at least one struct vprof_run_pair. */
struct vprof_outcome vprof_outcome_of(const GArray *rounds);
/* Whether more rounds would tell little. */
bool vprof_outcome_is_clear(const struct vprof_outcome *outcome);

#endif
