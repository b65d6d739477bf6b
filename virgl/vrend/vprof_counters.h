/* SPDX-License-Identifier: MIT */

/* Counts one draw's vertices, primitives and pixels.
 *
 * GL allows one active query of each kind, so while the guest has its own, that
 * counter is left unknown. Without statistics queries, as on GLES, vertices and
 * primitives are worked out from the command where it tells enough.
 */

#ifndef VPROF_COUNTERS_H
#define VPROF_COUNTERS_H

#include "common/format/vprof_records.h"
#include "vprof_query_pool.h"

/* In the order of the VPROF_COUNTER_ bits. */
#define VPROF_COUNTER_COUNT 3

struct vprof_counter_pools {
   struct vprof_query_pool of[VPROF_COUNTER_COUNT];
};

struct vprof_draw_counters {
   GLuint queries[VPROF_COUNTER_COUNT];
   struct vprof_counters_record record;
};

void vprof_counters_begin(struct vprof_counter_pools *pools, struct vprof_draw_counters *draw,
                          const uint32_t *command);
void vprof_counters_end(const struct vprof_draw_counters *draw);
bool vprof_counters_are_ready(const struct vprof_draw_counters *draw);
/* Completes the record. */
void vprof_counters_collect(struct vprof_counter_pools *pools, struct vprof_draw_counters *draw);
void vprof_counters_discard(struct vprof_counter_pools *pools,
                            const struct vprof_draw_counters *draw, bool gl_current);
void vprof_counter_pools_finish(struct vprof_counter_pools *pools, bool gl_current);

#endif
