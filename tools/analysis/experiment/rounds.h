/* SPDX-License-Identifier: MIT */

/* Turns what was read frame by frame into rounds, whose arms can be compared.
 *
 * Arms are only ever compared within a round, as shares of that round's own
 * unstubbed cost. So a scene or a machine that gets slower or faster moves all
 * arms alike. A trace also varies from one frame to the next, the same way each
 * time. There each reading is first divided by what the frame of that number
 * cost in a replay with no stubs.
 */

#ifndef VPROF_ROUNDS_H
#define VPROF_ROUNDS_H

#include "analysis/estimate.h"
#include "common/format/vprof_experiment.h"
#include "model/walk.h"

/* The cost, then the part of it under each enum vprof_limit, then each enum vprof_gpu_work. */
#define VPROF_COSTS             (1 + VPROF_LIMIT_COUNT + VPROF_GPU_WORK_COUNT)
#define VPROF_WORK_COST(work)   (1 + VPROF_LIMIT_COUNT + (work))
#define VPROF_LIMIT_COST(limit) (1 + (limit))

/* What an experiment has recorded so far. */
struct vprof_evidence {
   const struct vprof_profile *profile; /* NULL if there is no capture */
   unsigned settling_frames;            /* at the start of each block, which do not count */
   bool paired;                         /* a whole replay had no stubs */
   uint64_t one_replay;                 /* the first replay's pid, or VPROF_NONE for a command */
   uint32_t seen;                       /* as in struct vprof_experiment */
};

/* What an analysis of the evidence found. */
struct vprof_answer {
   uint64_t id; /* 0 while it is not clear, and otherwise a number that stands for it */
   unsigned rounds;
   const char *lead; /* what it would be so far, or NULL; it lasts */
};

struct vprof_readings {
   GArray *all;
   GHashTable *references;
   double reference_ns, reference_count; /* their sums */
};

struct vprof_round {
   double unstubbed_ns; /* for each frame or draw */
   double overall_ns;   /* the same; but if paired, for the mean frame or draw of the whole trace */
   double shares[VPROF_MAX_ARMS][VPROF_COSTS]; /* of that; NAN for an arm that did not run */
};

void vprof_readings_init(struct vprof_readings *readings);
void vprof_readings_finish(struct vprof_readings *readings);

/* Adds what `count` frames or draws cost in one frame, if that frame is of any use. */
void vprof_readings_add(struct vprof_readings *readings, const struct vprof_evidence *evidence,
                        const struct vprof_frame *frame, uint64_t count,
                        const double costs_ns[VPROF_COSTS]);

/* A round that lacks one of the `required` arms runs on into the next. Both
 * sets have a bit for each arm, and the `unstubbed` ones must be required.
 */
GArray *vprof_readings_rounds(struct vprof_readings *readings, uint32_t required,
                              uint32_t unstubbed);

typedef double (*vprof_round_value)(const struct vprof_round *round, const void *data);

struct vprof_estimate vprof_rounds_estimate(const GArray *rounds, vprof_round_value value_in,
                                            const void *data);

#endif
