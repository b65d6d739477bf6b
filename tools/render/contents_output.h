/* SPDX-License-Identifier: MIT */

/* What `inspect` prints. */

#ifndef VPROF_CONTENTS_OUTPUT_H
#define VPROF_CONTENTS_OUTPUT_H

#include "analysis/contents/extract.h"
#include "util/format.h"

/* A line for each kind: how many there are, and how much they take. */
void vprof_contents_write_overview(FILE *out, const struct vprof_profile *profile,
                                   const struct vprof_item_choice *choice);

/* A row for each item, and for each uniform. With an extractor it also writes their files.
 * A table of one call has its shaders' text below it. Fails if nothing is chosen.
 */
bool vprof_contents_write(FILE *out, const struct vprof_profile *profile,
                          const struct vprof_item_choice *choice, enum vprof_format format,
                          struct vprof_extractor *extractor, GError **error);

#endif
