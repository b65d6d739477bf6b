/* SPDX-License-Identifier: MIT */

/* The tables of `report --by`. */

#ifndef VPROF_VIEWS_H
#define VPROF_VIEWS_H

#include "model/profile.h"
#include "output/table.h"

struct vprof_selection {
   const struct vprof_profile *profile;
   const struct vprof_context *const *contexts;
   unsigned context_count;
   struct vprof_frame_range frames;
};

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
/* In views_totals.c. */
extern const struct vprof_view vprof_view_function, vprof_view_program, vprof_view_group,
   vprof_view_context;

/* For a file that has defined ROW as its row's type. */
#define VPROF_COLUMN(name, type, member, flags)             \
   {                                                        \
      name, VPROF_CELL_##type, offsetof(ROW, member), flags \
   }

#define VPROF_COUNTER_COLUMNS(counts)                                              \
   VPROF_COLUMN("vertices", COUNT, counts.vertices, VPROF_COLUMN_OPTIONAL),        \
      VPROF_COLUMN("primitives", COUNT, counts.primitives, VPROF_COLUMN_OPTIONAL), \
      VPROF_COLUMN("pixels", COUNT, counts.pixels, VPROF_COLUMN_OPTIONAL)

#define VPROF_COST_COLUMNS(costs)                                                                  \
   VPROF_COLUMN("guest_ns", NS, costs.guest_ns, 0), VPROF_COLUMN("host_ns", NS, costs.host_ns, 0), \
      VPROF_COLUMN("gpu_ns", NS, costs.gpu_ns, 0)

#endif
