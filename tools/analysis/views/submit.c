/* SPDX-License-Identifier: MIT */

#include "columns.h"

struct submit_row {
   struct vprof_place place;
   struct vprof_submit submit;
};

#define ROW struct submit_row
static const struct vprof_column columns[] = {
   PLACE_COLUMNS,
   COLUMN("frame", ID, submit.frame, 0),
   COLUMN("submit", ID, submit.number, KEPT),
   COLUMN("reason", TEXT, submit.reason, MATCHED),
   COLUMN("bytes", BYTES, submit.bytes, 0),
   COLUMN("draws", COUNT, submit.draws, 0),
   COST_COLUMNS(submit),
   COLUMN("wait_ns", NS, submit.wait_ns, 0),
   COLUMN("queue_ns", NS, submit.queue_ns, 0),
   COLUMN("transfer_bytes", BYTES, submit.transfer_bytes, 0),
   COLUMN("others_ns", NS, submit.others_ns, OPTIONAL),
   COLUMN("early_ns", NS, submit.early_ns, DETAIL),
   {0},
};

static void
add_submit(struct vprof_filler *filler, const struct vprof_submit *submit)
{
   vprof_view_add(filler, &(struct submit_row){vprof_place_of(submit->context), *submit});
}

const struct vprof_view vprof_view_submit = {
   .meaning = "A command buffer, with its size and why it was sent",
   .sql_table = "submits",
   .columns = columns,
   .row_size = sizeof(ROW),
   .profile_note = NOT_IN_PROFILES("submits"),
   .of_passes = true,
   .submit = add_submit,
};
