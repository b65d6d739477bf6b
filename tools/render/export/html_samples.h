/* SPDX-License-Identifier: MIT */

/* A context's CPU samples, for the page's flame graphs. */

#ifndef VPROF_HTML_SAMPLES_H
#define VPROF_HTML_SAMPLES_H

#include "analysis/symbol_tally.h"
#include "analysis/tally.h"
#include "packed.h"

struct vprof_html_samples {
   struct vprof_frame_range range;
   /* A node is a thread, or a function with all its callers. Each comes after its parent. */
   struct vprof_packed nodes, samples;
   struct vprof_tally by_function, by_stack; /* to find the nodes */
   GArray *leaves;                           /* the node of each entry of the second */
   struct vprof_symbol_tally symbols;
   uint64_t most;
   uint64_t last_frame; /* that has its samples, or VPROF_NONE while all have */
};

struct vprof_visitor vprof_html_samples_begin(struct vprof_html_samples *samples,
                                              struct vprof_frame_range range,
                                              struct vprof_texts *texts, uint64_t most);
void vprof_html_samples_end(struct vprof_html_samples *samples, json_t *object, GPtrArray *notes);

#endif
