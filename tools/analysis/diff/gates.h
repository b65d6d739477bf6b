/* SPDX-License-Identifier: MIT */

/* The limits of `diff --fail-above` on figures other than the mean frame, which judgement.h has.
 *
 * A figure fails only if it is above its limit in every new run, and beyond every old run. Other
 * work on the machine makes slow frames too, so those count only if CPU time, sleep or a real GPU's
 * time bears them out.
 */

#ifndef VPROF_GATES_H
#define VPROF_GATES_H

#include "judgement.h"

enum vprof_figure {
   VPROF_FIGURE_P99,
   VPROF_FIGURE_HITCHES,
   VPROF_FIGURE_WORK,
};

struct vprof_gate {
   enum vprof_figure figure;
   enum vprof_metric work; /* for VPROF_FIGURE_WORK */
   double percent;

   double means[VPROF_AGES]; /* over the runs, or NAN */
   /* The old's, had its runs been as long as the new's. */
   double expected;
   /* VPROF_BASIS_GATE if it fails. Otherwise why not, or none if it is within its limit. */
   enum vprof_basis basis;
};

const char *vprof_gate_name(const struct vprof_gate *gate);

/* Reads lists such as "10,p99=20" into the mean's limit and an array of struct vprof_gate. */
bool vprof_gates_parse(char *const *lists, double *mean_percent, GArray *gates, GError **error);

/* With NAN for its limit, this only finds the means. */
void vprof_gate_judge(struct vprof_gate *gate, const struct vprof_comparison *comparison,
                      const struct vprof_judgement *judgement);
/* The first that fails, or NULL. */
const struct vprof_gate *vprof_gates_failure(const GArray *gates);

#endif
