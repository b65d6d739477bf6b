/* SPDX-License-Identifier: MIT */

/* Columns that several views have. A view defines ROW as the type of its rows. */

#ifndef VPROF_VIEW_COLUMNS_H
#define VPROF_VIEW_COLUMNS_H

#include "views.h"

#define MATCHED  VPROF_COLUMN_MATCHED
#define OPTIONAL VPROF_COLUMN_OPTIONAL
#define KEPT     VPROF_COLUMN_KEPT
#define MINOR    VPROF_COLUMN_MINOR
#define DETAIL   VPROF_COLUMN_DETAIL

struct vprof_place {
   uint64_t pid, context;
};

static inline struct vprof_place
vprof_place_of(const struct vprof_recorded_context *context)
{
   return (struct vprof_place){context->pid, context->index};
}

/* clang-format off */
#define COLUMN(name, type, member, flags) {name, VPROF_CELL_##type, offsetof(ROW, member), flags}

#define PLACE_COLUMNS                      \
   COLUMN("pid", ID, place.pid, OPTIONAL), \
   COLUMN("context", ID, place.context, 0)

#define COST_COLUMNS(costs)                        \
   COLUMN("guest_ns", NS, costs.guest_ns, 0),      \
   COLUMN("host_ns", NS, costs.host_ns, OPTIONAL), \
   COLUMN("gpu_ns", NS, costs.gpu_ns, 0)

#define COUNTER_COLUMNS(counts)                              \
   COLUMN("vertices", COUNT, counts.vertices, OPTIONAL),     \
   COLUMN("primitives", COUNT, counts.primitives, OPTIONAL), \
   COLUMN("pixels", COUNT, counts.pixels, OPTIONAL)

/* Of a struct vprof_entry. The prefix leads to it from the row, and may be empty. */
#define TOTAL_COLUMNS(in)                               \
   COLUMN("calls", COUNT, in totals.calls, 0),          \
   COLUMN("draws", COUNT, in totals.draws, 0),          \
   COST_COLUMNS(in totals),                             \
   COLUMN("wait_ns", NS, in totals.wait_ns, OPTIONAL),  \
   COLUMN("steady_gpu_ns", NS, in steady_ns, OPTIONAL), \
   COLUMN("bytes", BYTES, in totals.bytes, OPTIONAL),   \
   COUNTER_COLUMNS(in totals.counts)
/* clang-format on */

#define NOT_IN_PROFILES(things) \
   "An apitrace profile knows of no " things ". 'virglprof run' on the trace records them."

static inline void
vprof_view_add(struct vprof_filler *filler, const void *row)
{
   filler->sink(filler->sink_data, row);
}

/* The end of a view whose rows are the entries of its tally. */
void vprof_view_add_entries(struct vprof_filler *filler);

#endif
