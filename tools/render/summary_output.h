/* SPDX-License-Identifier: MIT */

/* Writes a summary. */

#ifndef VPROF_SUMMARY_OUTPUT_H
#define VPROF_SUMMARY_OUTPUT_H

#include "analysis/summary.h"
#include "util/format.h"
#include "util/layout.h"

/* How many passes, programs and stalls a summary lists. */
#define VPROF_SUMMARY_TOP 3

void vprof_summary_write(FILE *out, const struct vprof_summary *summary, enum vprof_format format);

/* With this many of each. */
json_t *vprof_summary_json(const struct vprof_summary *summary, unsigned top);
/* A part of that: the phases and hitches. */
void vprof_summary_put_phases(json_t *root, const struct vprof_summary *summary, unsigned top);
/* Adds the list of all contexts to that. */
void vprof_summary_put_contexts(json_t *root, const struct vprof_profile *profile);

/* What the text and the page share: pairs of a heading and a phrase, and what recording cost.
 * Only the page says how an apitrace profile was timed.
 */
json_t *vprof_summary_trust(const struct vprof_summary *summary, bool for_page);
GString *vprof_summary_overhead(const struct vprof_summary *summary);

void vprof_summary_put_functions(json_t *root, const struct vprof_summary *summary);
/* Where the names are that its functions and stalls lack, or NULL. */
const char *vprof_summary_stripped(const struct vprof_summary *summary);

/* The text, and its parts. */
void vprof_summary_write_text(FILE *out, const struct vprof_summary *summary);
void vprof_summary_write_phases(FILE *out, const struct vprof_summary *summary);
void vprof_summary_write_rankings(FILE *out, const struct vprof_summary *summary);
void vprof_summary_write_functions(FILE *out, const struct vprof_summary *summary);
void vprof_summary_write_trust(FILE *out, const struct vprof_summary *summary);
/* A ranking of what the noun names, its row, and the stack under that, which may be NULL. */
struct vprof_ranking vprof_summary_ranking(const char *noun);
void vprof_summary_add_row(struct vprof_ranking *rows, const char *name, uint64_t cost_ns,
                           const char *detail);
void vprof_summary_add_stack(struct vprof_ranking *rows, const struct vprof_summary *summary,
                             const char *stack);

#endif
