/* SPDX-License-Identifier: MIT */

/* How a cost differs between old and new, and whether that is more than their runs' own spread. */

#ifndef VPROF_CHANGE_H
#define VPROF_CHANGE_H

#include "analysis/estimate.h"
#include "comparison.h"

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
   uint64_t outlier;     /* a frame or draw that changed unlike the others; or VPROF_NONE */
};

/* A change with no values and nothing that it is of. */
struct vprof_change vprof_change_of(enum vprof_cost cost);
/* Fills in the values from one of each run. An absent side cost nothing, and shows no value. */
void vprof_change_set(struct vprof_change *change, const struct vprof_spread runs_ns[VPROF_AGES],
                      const bool absent[VPROF_AGES]);
/* The mean frame's. Its `metric` is NULL unless both sides measured that. */
struct vprof_change vprof_change_in_whole(const struct vprof_comparison *comparison,
                                          enum vprof_cost cost);

typedef void (*vprof_change_visit)(void *data, const struct vprof_change *change);
typedef void (*vprof_differ)(struct vprof_comparison *comparison, vprof_change_visit visit,
                             void *data);

/* In diff_sums.c. The frame's time comes first in the whole. */
void vprof_diff_whole(struct vprof_comparison *comparison, vprof_change_visit visit, void *data);
void vprof_diff_functions(struct vprof_comparison *comparison, vprof_change_visit visit,
                          void *data);
void vprof_diff_programs(struct vprof_comparison *comparison, vprof_change_visit visit, void *data);
void vprof_diff_passes(struct vprof_comparison *comparison, vprof_change_visit visit, void *data);
void vprof_diff_symbols(struct vprof_comparison *comparison, vprof_change_visit visit, void *data);
/* What a mean frame spends outside its draws, where that is much of its change. */
void vprof_diff_outside_draws(struct vprof_comparison *comparison, vprof_change_visit visit,
                              void *data);
/* In diff_events.c. */
void vprof_diff_frames(struct vprof_comparison *comparison, vprof_change_visit visit, void *data);
void vprof_diff_draws(struct vprof_comparison *comparison, vprof_change_visit visit, void *data);

#endif
