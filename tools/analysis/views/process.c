/* SPDX-License-Identifier: MIT */

#include "columns.h"
#include "model/processes.h"

#define ROW struct vprof_process_use
static const struct vprof_column columns[] = {
   VPROF_COLUMN(pid, ID, OPTIONAL),      VPROF_COLUMN(name, TEXT, MATCHED | KEPT),
   VPROF_COLUMN(fps, RATIO, 0),          VPROF_COLUMN(host_share, SHARE, 0),
   VPROF_COLUMN(gpu_share, SHARE, 0),    VPROF_COLUMN(contexts, COUNT, DETAIL),
   COLUMN("context", TEXT, selector, 0), {0},
};

static void
add_processes(struct vprof_filler *filler)
{
   const struct vprof_selection *selection = filler->selection;

   for (unsigned i = 0; i < selection->context_count; i++) {
      unsigned first = 0;

      while (!vprof_is_same_program(selection->contexts[first], selection->contexts[i]))
         first++;
      if (first == i)
         vprof_view_add(filler, (ROW[]){vprof_process_use(selection->contexts[i])});
   }
}

const struct vprof_view vprof_view_process = {
   .meaning = "A process, with its frame rate and its share of the host over the whole run",
   .columns = columns,
   .row_size = sizeof(ROW),
   .ranked = true,
   .rank_column = "host_share",
   .of_passes = true,
   .finish = add_processes,
};
