/* SPDX-License-Identifier: MIT */

/* Writes findings, and the pages of their rules. */

#ifndef VPROF_FINDINGS_OUTPUT_H
#define VPROF_FINDINGS_OUTPUT_H

#include "analysis/findings/findings.h"
#include "util/format.h"

#define VPROF_ALL_FINDINGS UINT_MAX

/* Writes the first few that have a gain, or all; then the ids of the rest, and an empty line. */
void vprof_findings_write(FILE *out, const GArray *findings, unsigned top, uint64_t frame_ns);
json_t *vprof_findings_json(const GArray *findings, const struct vprof_recorded_context *context);

void vprof_rule_write_page(FILE *out, const struct vprof_rule *rule);

#endif
