/* SPDX-License-Identifier: MIT */

/* The tables of `report --by`. */

#ifndef VPROF_VIEWS_H
#define VPROF_VIEWS_H

#include "tally.h"
#include "util/table.h"

struct vprof_selection {
   const struct vprof_profile *profile;
   const struct vprof_recorded_context *const *contexts;
   unsigned context_count;
   struct vprof_frame_range frames;
};

static inline void
vprof_selection_replay(const struct vprof_selection *selection, const struct vprof_visitor *visitor)
{
   for (unsigned i = 0; i < selection->context_count; i++)
      vprof_walk(selection->contexts[i], visitor);
}

struct vprof_view {
   const char *key;
   const struct vprof_column *columns;
   size_t row_size;
   enum {
      VPROF_VIEW_IN_ORDER, /* unless the user asks for the top few */
      VPROF_VIEW_RANKED,
   } order;
   const char *rank_column; /* NULL: the best cost that the capture has */
   bool of_calls;           /* it is empty under --record frames */
   bool of_passes;          /* it has GPU times in pass mode too */
   void (*fill)(struct vprof_table *table, const struct vprof_selection *selection);
};

/* In views_events.c. */
extern const struct vprof_view vprof_view_frame, vprof_view_call, vprof_view_draw, vprof_view_pass,
   vprof_view_submit, vprof_view_stall;
/* In views_functions.c. */
extern const struct vprof_view vprof_view_function;
/* In views_totals.c. */
extern const struct vprof_view vprof_view_program, vprof_view_group, vprof_view_context;

/* For a file that has defined ROW as its row's type. */
#define VPROF_COLUMN(name, type, member, flags)             \
   {                                                        \
      name, VPROF_CELL_##type, offsetof(ROW, member), flags \
   }

#define VPROF_COUNTER_COLUMNS(counts)                                              \
   VPROF_COLUMN("vertices", COUNT, counts.vertices, VPROF_COLUMN_OPTIONAL),        \
      VPROF_COLUMN("primitives", COUNT, counts.primitives, VPROF_COLUMN_OPTIONAL), \
      VPROF_COLUMN("pixels", COUNT, counts.pixels, VPROF_COLUMN_OPTIONAL)

#define VPROF_COST_COLUMNS(costs)                                        \
   VPROF_COLUMN("guest_ns", NS, costs.guest_ns, 0),                      \
      VPROF_COLUMN("host_ns", NS, costs.host_ns, VPROF_COLUMN_OPTIONAL), \
      VPROF_COLUMN("gpu_ns", NS, costs.gpu_ns, 0)

/* Of a struct vprof_entry. The prefix leads to it from the row, and may be empty. */
#define VPROF_TOTAL_COLUMNS(in)                                                        \
   VPROF_COLUMN("calls", COUNT, in totals.calls, 0),                                   \
      VPROF_COLUMN("draws", COUNT, in totals.draws, 0), VPROF_COST_COLUMNS(in totals), \
      VPROF_COLUMN("wait_ns", NS, in totals.wait_ns, VPROF_COLUMN_OPTIONAL),           \
      VPROF_COLUMN("steady_gpu_ns", NS, in steady_ns, VPROF_COLUMN_OPTIONAL),          \
      VPROF_COLUMN("bytes", BYTES, in totals.bytes, VPROF_COLUMN_OPTIONAL),            \
      VPROF_COUNTER_COLUMNS(in totals.counts)

#endif
