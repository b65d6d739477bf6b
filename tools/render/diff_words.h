/* SPDX-License-Identifier: MIT */

/* The sentences of a comparison. Each is NULL where there is nothing to say. */

#ifndef VPROF_DIFF_WORDS_H
#define VPROF_DIFF_WORDS_H

#include "analysis/diff/gates.h"

/* For JSON. */
extern const char *const vprof_basis_words[VPROF_BASIS_COUNT];

/* That a run crashed, or lost its host. */
char *vprof_diff_failure(const struct vprof_comparison *comparison, enum vprof_age age);
char *vprof_diff_headline(const struct vprof_judgement *judgement);
/* Why --fail-above fails; or why it passes a mean frame that is above its limit. */
char *vprof_diff_verdict(const struct vprof_comparison *comparison,
                         const struct vprof_judgement *judgement);
char *vprof_gate_verdict(const struct vprof_gate *gate, const struct vprof_judgement *judgement);
/* Those of all gates, with the ones that fail last. */
GPtrArray *vprof_diff_verdicts(const struct vprof_comparison *comparison,
                               const struct vprof_judgement *judgement, const GArray *gates);

char *vprof_diff_slowest(const struct vprof_gate *p99, const struct vprof_gate *hitches);
/* Which limits' shares changed the most, which counts changed, and what the machine did. */
char *vprof_diff_where(const struct vprof_comparison *comparison);
char *vprof_diff_work(const struct vprof_comparison *comparison);
char *vprof_diff_machine(const struct vprof_comparison *comparison,
                         const struct vprof_judgement *judgement);
char *vprof_diff_cpu(const struct vprof_judgement *judgement);

#endif
