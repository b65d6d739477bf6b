/* SPDX-License-Identifier: MIT */

#include "columns.h"

#define ROW struct vprof_phase
static const struct vprof_column columns[] = {
   VPROF_COLUMN(phase, ID, KEPT),
   VPROF_COLUMN(pid, ID, OPTIONAL),
   VPROF_COLUMN(context, ID, 0),
   VPROF_COLUMN(first_frame, ID, 0),
   VPROF_COLUMN(last_frame, ID, 0),
   VPROF_COLUMN(frames, COUNT, DETAIL),
   VPROF_COLUMN(wall_ns, NS, 0),
   VPROF_COLUMN(frame_ns, NS, 0),
   COLUMN("limit", TEXT, limit_word, MATCHED),
   VPROF_COLUMN(limit_share, SHARE, OPTIONAL),
   VPROF_COLUMN(hitches, COUNT, 0),
   {0},
};

static void
add_phases(struct vprof_filler *filler, const struct vprof_summary *summary)
{
   for (unsigned i = 0; i < summary->phases->len; i++)
      vprof_view_add(filler, &g_array_index(summary->phases, ROW, i));
}

const struct vprof_view vprof_view_phase = {
   .meaning = "A stretch of frames that behave alike, with its own limit",
   .sql_table = "phases",
   .columns = columns,
   .row_size = sizeof(ROW),
   .rank_column = "wall_ns",
   .summary = add_phases,
};
