/* SPDX-License-Identifier: MIT */

#include "analysis/stalls.h"
#include "columns.h"
#include "model/packages.h"
#include "model/symbols.h"

struct stall_row {
   struct vprof_place place;
   struct vprof_call call;
   uint64_t host_busy_ns, gpu_busy_ns, queue_ns, others_ns, fence_ns, poll_ns;
   const char *name, *why, *where, *backtrace;
};

#define ROW struct stall_row
static const struct vprof_column columns[] = {
   PLACE_COLUMNS,
   COLUMN("frame", ID, call.frame, 0),
   COLUMN("call", ID, call.sequence, KEPT),
   COLUMN("gl_call", ID, call.gl_call, OPTIONAL),
   COLUMN("name", TEXT, name, MATCHED | KEPT),
   COLUMN("function", TEXT, call.function, MATCHED | MINOR),
   COLUMN("wait_ns", NS, call.wait_ns, 0),
   COLUMN("why", TEXT, why, MATCHED),
   COLUMN("host_busy_ns", NS, host_busy_ns, DETAIL),
   COLUMN("gpu_busy_ns", NS, gpu_busy_ns, DETAIL),
   COLUMN("bytes", BYTES, call.bytes, OPTIONAL),
   COLUMN("object", TEXT, call.object, MATCHED | OPTIONAL),
   COLUMN("group", TEXT, call.group, MATCHED | OPTIONAL),
   COLUMN("where", TEXT, where, DETAIL),
   COLUMN("backtrace", TEXT, backtrace, MATCHED | OPTIONAL),
   COLUMN("queue_ns", NS, queue_ns, DETAIL),
   COLUMN("others_ns", NS, others_ns, DETAIL),
   COLUMN("fence_ns", NS, fence_ns, DETAIL),
   COLUMN("fence_poll_ns", NS, poll_ns, DETAIL),
   {0},
};

static void
add_stall(struct vprof_filler *filler, const struct vprof_call *call)
{
   const struct vprof_recorded_context *context = call->context;
   const struct vprof_overlap *during = &call->during_wait;
   const struct vprof_between *between = &during->between;

   if (!vprof_call_stalled(call))
      return;

   bool measured = vprof_sees_during_waits(context);
   uint64_t host_ns = during->cpu_ns + during->compile_ns + during->upload_ns + during->readback_ns;
   struct stall_row row = {
      .place = vprof_place_of(context),
      .call = *call,
      .host_busy_ns = context->clock.known ? host_ns : VPROF_NONE,
      .gpu_busy_ns = measured ? during->gpu_ns : VPROF_NONE,
      .name = vprof_stall_name(call),
      .why = vprof_stall_why(call),
      .where = vprof_stack_innermost(call->stack),
      .backtrace = vprof_stack_whole(call->stack),
      .queue_ns = measured ? between->queue_ns : VPROF_NONE,
      .others_ns = measured && vprof_context_sees_others(context) ? between->others_ns : VPROF_NONE,
      .fence_ns = measured ? between->fence_ns : VPROF_NONE,
      .poll_ns = measured && context->has_retires ? between->poll_ns : VPROF_NONE,
   };
   vprof_view_add(filler, &row);
   vprof_modules_add(filler->selection->stripped, vprof_stack_stripped(call->stack));
}

const struct vprof_view vprof_view_stall = {
   .meaning = "A call that waited: on what, why, and from where in the program",
   .sql_table = "stalls",
   .columns = columns,
   .row_size = sizeof(ROW),
   .profile_note = NOT_IN_PROFILES("stalls"),
   .ranked = true,
   .rank_column = "wait_ns",
   .of_calls = true,
   .call = add_stall,
};
