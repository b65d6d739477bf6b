/* SPDX-License-Identifier: MIT */

/* A profile's calls, packed into a temporary file as they are read.
 *
 * A report goes over them more than once. The text may have come down a pipe,
 * and this is much smaller and several times as quick to read.
 */

#ifndef VPROF_SPOOL_H
#define VPROF_SPOOL_H

#include <stdint.h>

#include "util/error.h"

#define VPROF_SPOOLED_FRAME_END UINT64_MAX

/* A side was not timed if both its fields are 0. */
struct vprof_spooled {
   uint64_t function; /* an index, or VPROF_SPOOLED_FRAME_END */
   uint64_t number, program;
   int64_t cpu_start, cpu_dura, gpu_start, gpu_dura, pixels;
};

struct vprof_spool *vprof_spool_create(GError **error);
void vprof_spool_destroy(struct vprof_spool *spool);

void vprof_spool_add(struct vprof_spool *spool, const struct vprof_spooled *call);
/* Writes out all that was added, and sets the offset at which the next will start. */
bool vprof_spool_mark(struct vprof_spool *spool, uint64_t *offset, GError **error);

/* Goes over what lies between two marks. */
void vprof_spool_visit(const struct vprof_spool *spool, uint64_t from, uint64_t to,
                       void (*visit)(void *data, const struct vprof_spooled *call), void *data);

#endif
