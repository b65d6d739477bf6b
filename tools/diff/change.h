/* SPDX-License-Identifier: MIT */

/* How a cost differs between two runs, and whether that is more than their frames' own noise. */

#ifndef VPROF_CHANGE_H
#define VPROF_CHANGE_H

#include "analysis/timed_frames.h"
#include "model/replay.h"

/* Neighbouring frames are alike, so noise is judged between runs of them. */
#define VPROF_BATCHES 20

enum vprof_metric {
   VPROF_METRIC_FRAME,
   VPROF_METRIC_GUEST,
   VPROF_METRIC_HOST,
   VPROF_METRIC_GPU,
   VPROF_METRIC_COUNT,
};

enum vprof_age {
   VPROF_OLD,
   VPROF_NEW,
   VPROF_AGES
};

struct vprof_comparison {
   const struct vprof_context *contexts[VPROF_AGES];
   struct vprof_frame_range range;
   struct vprof_timed_frames timed[VPROF_AGES];
   bool paired;        /* both have the same frames */
   bool in_totals;     /* one has no timed frame, so each run counts as a single one */
   uint64_t unmatched; /* frames or draws that only one run has */
};

void vprof_comparison_init(struct vprof_comparison *comparison, const struct vprof_context *old,
                           const struct vprof_context *new, struct vprof_frame_range range);
void vprof_comparison_finish(struct vprof_comparison *comparison);

/* The batch that a frame is in, or -1 if it does not count. */
int vprof_comparison_batch(struct vprof_comparison *comparison, enum vprof_age age, uint64_t frame);

/* Starts as zeros. */
struct vprof_batches {
   bool measured;
   double sums_ns[VPROF_BATCHES];
};

struct vprof_batch_sizes {
   uint64_t frames[VPROF_BATCHES];
};

struct vprof_batch_sizes vprof_comparison_sizes(struct vprof_comparison *comparison,
                                                enum vprof_age age);

static inline void
vprof_batches_add(struct vprof_batches *batches, int batch, uint64_t ns)
{
   if (ns != VPROF_NONE) {
      batches->measured = true;
      batches->sums_ns[batch] += (double)ns;
   }
}

struct vprof_change {
   /* What it is of. */
   const char *name;
   uint64_t frame, gl_call, program, old_program;
   const char *program_hash;
   const char *metric;
   const char *note;

   uint64_t old_ns, new_ns;
   int64_t difference_ns, low_ns, high_ns;
   uint64_t size_ns; /* of the difference */
   double ratio;
   uint64_t significant; /* or VPROF_NONE, where the noise is not known */
};

/* Fills in the figures, as those of a mean frame. Either side may be unmeasured. */
void vprof_change_from_batches(struct vprof_change *change, bool paired,
                               const struct vprof_batches *batches[VPROF_AGES],
                               const struct vprof_batch_sizes sizes[VPROF_AGES]);
/* The same for two single costs. Noise multiplies by up to `factor`, which may be NAN. */
void vprof_change_from_pair(struct vprof_change *change, uint64_t old_ns, uint64_t new_ns,
                            double factor);

/* A change with no figures and nothing that it is of. */
struct vprof_change vprof_change_of(enum vprof_metric metric);

typedef void (*vprof_change_visit)(void *data, const struct vprof_change *change);
typedef void (*vprof_differ)(struct vprof_comparison *comparison, vprof_change_visit visit,
                             void *data);

/* In diff_sums.c. The whole comes first, and the frame's time first in that. */
void vprof_diff_whole(struct vprof_comparison *comparison, vprof_change_visit visit, void *data);
void vprof_diff_functions(struct vprof_comparison *comparison, vprof_change_visit visit,
                          void *data);
void vprof_diff_programs(struct vprof_comparison *comparison, vprof_change_visit visit, void *data);
void vprof_diff_passes(struct vprof_comparison *comparison, vprof_change_visit visit, void *data);
/* In diff_events.c. */
void vprof_diff_frames(struct vprof_comparison *comparison, vprof_change_visit visit, void *data);
void vprof_diff_draws(struct vprof_comparison *comparison, vprof_change_visit visit, void *data);

#endif
