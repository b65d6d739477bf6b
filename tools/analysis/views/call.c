/* SPDX-License-Identifier: MIT */

#include "columns.h"

struct call_row {
   struct vprof_place place;
   struct vprof_call call;
};

#define ROW struct call_row
static const struct vprof_column columns[] = {
   PLACE_COLUMNS,
   COLUMN("frame", ID, call.frame, 0),
   COLUMN("call", ID, call.sequence, KEPT),
   COLUMN("gl_call", ID, call.gl_call, OPTIONAL),
   COLUMN("name", TEXT, call.name, MATCHED | KEPT),
   COLUMN("program", ID, call.program.name, 0),
   COST_COLUMNS(call),
   COLUMN("wait_ns", NS, call.wait_ns, OPTIONAL),
   COLUMN("function", TEXT, call.function, MATCHED | DETAIL),
   COLUMN("gl_name", TEXT, call.gl_name, MATCHED | DETAIL),
   COLUMN("program_hash", TEXT, call.program.hash, DETAIL),
   COLUMN("program_label", TEXT, call.program.label, MATCHED | OPTIONAL),
   COLUMN("group", TEXT, call.group, MATCHED | OPTIONAL),
   COLUMN("target", TEXT, call.target, DETAIL),
   COLUMN("draws", COUNT, call.draws, DETAIL),
   COLUMN("submits", COUNT, call.submits, DETAIL),
   COLUMN("decode_ns", NS, call.host.decode_ns, DETAIL),
   COLUMN("gl_driver_ns", NS, call.host.gl_driver_ns, DETAIL),
   COLUMN("compile_ns", NS, call.host.compile_ns, DETAIL),
   COLUMN("upload_ns", NS, call.host.upload_ns, DETAIL),
   COLUMN("readback_ns", NS, call.host.readback_ns, DETAIL),
   COLUMN("host_blocked_ns", NS, call.host.blocked_ns, DETAIL),
   COUNTER_COLUMNS(call.counts),
   COLUMN("bytes", BYTES, call.bytes, OPTIONAL),
   COLUMN("object", TEXT, call.object, MATCHED | OPTIONAL),
   COLUMN("guest_blocked_ns", NS, call.blocked_ns, DETAIL),
   {0},
};

static void
add_call(struct vprof_filler *filler, const struct vprof_call *call)
{
   struct call_row row = {vprof_place_of(call->context), *call};

   if (call->host_ns == VPROF_NONE)
      row.call.host = (struct vprof_host_cost){VPROF_NONE, VPROF_NONE, VPROF_NONE, VPROF_NONE,
                                               VPROF_NONE, VPROF_NONE, VPROF_NONE, VPROF_NONE};
   if (!call->context->guest.present)
      row.call.blocked_ns = VPROF_NONE;
   vprof_view_add(filler, &row);
}

static void
add_draw(struct vprof_filler *filler, const struct vprof_call *call)
{
   if (call->draws)
      add_call(filler, call);
}

const struct vprof_view vprof_view_call = {
   .meaning = "A recorded call, with its program, group, target and object",
   .sql_table = "calls",
   .columns = columns,
   .row_size = sizeof(ROW),
   .of_calls = true,
   .call = add_call,
};

/* In SQLite this is a view of the calls. */
const struct vprof_view vprof_view_draw = {
   .meaning = "The same, for draws alone",
   .columns = columns,
   .row_size = sizeof(ROW),
   .of_calls = true,
   .call = add_draw,
};
