/* SPDX-License-Identifier: MIT */

/* The tables whose rows are things that happened. */

#include "util/intern.h"
#include "views.h"

#include "common/format/vprof_contents.h"
#include "model/symbols.h"
#include "passes.h"
#include "stalls.h"

#define MATCHED  VPROF_COLUMN_MATCHED
#define OPTIONAL VPROF_COLUMN_OPTIONAL
#define DETAIL   VPROF_COLUMN_DETAIL

#define PLACE_COLUMNS \
   VPROF_COLUMN("pid", ID, place.pid, OPTIONAL), VPROF_COLUMN("context", ID, place.context, 0)

#define HOST_COLUMNS(cost)                                         \
   VPROF_COLUMN("decode_ns", NS, cost.decode_ns, DETAIL),          \
      VPROF_COLUMN("gl_driver_ns", NS, cost.gl_driver_ns, DETAIL), \
      VPROF_COLUMN("compile_ns", NS, cost.compile_ns, DETAIL),     \
      VPROF_COLUMN("upload_ns", NS, cost.upload_ns, DETAIL),       \
      VPROF_COLUMN("readback_ns", NS, cost.readback_ns, DETAIL),   \
      VPROF_COLUMN("host_blocked_ns", NS, cost.blocked_ns, DETAIL)

#define BETWEEN_COLUMNS                                         \
   VPROF_COLUMN("queue_ns", NS, between.queue_ns, DETAIL),      \
      VPROF_COLUMN("others_ns", NS, between.others_ns, DETAIL), \
      VPROF_COLUMN("fence_ns", NS, between.fence_ns, DETAIL),   \
      VPROF_COLUMN("fence_poll_ns", NS, between.poll_ns, DETAIL)

static const struct vprof_host_cost no_host_cost = {VPROF_NONE, VPROF_NONE, VPROF_NONE, VPROF_NONE,
                                                    VPROF_NONE, VPROF_NONE, VPROF_NONE};

struct place {
   uint64_t pid, context;
};

struct filler {
   struct vprof_table *table;
   struct vprof_frame_range frames;
};

static struct place
place_of(const struct vprof_recorded_context *context)
{
   return (struct place){context->pid, context->index};
}

static void
add_row(void *data, uint64_t frame, const void *row)
{
   struct filler *filler = data;

   if (vprof_frame_range_has(filler->frames, frame))
      vprof_table_add(filler->table, row);
}

static void
replay_all(struct vprof_table *table, const struct vprof_selection *selection,
           struct vprof_visitor visitor)
{
   struct filler filler = {.table = table, .frames = selection->frames};

   visitor.data = &filler;
   vprof_selection_replay(selection, &visitor);
}

struct frame_row {
   struct place place;
   struct vprof_frame frame;
   const char *limit;
   const char *stubs, *contents, *gpu_missing;
   uint64_t slow, kept;
   struct vprof_between between;
};

#define ROW struct frame_row
static const struct vprof_column frame_columns[] = {
   PLACE_COLUMNS,
   VPROF_COLUMN("frame", ID, frame.number, 0),
   VPROF_COLUMN("frame_ns", NS, frame.budget.frame_ns, 0),
   VPROF_COLUMN("draws", COUNT, frame.draws, 0),
   VPROF_COST_COLUMNS(frame),
   VPROF_COLUMN("limit", TEXT, limit, MATCHED | OPTIONAL),
   VPROF_COLUMN("app_ns", NS, frame.budget.guest.app_ns, DETAIL),
   VPROF_COLUMN("idle_ns", NS, frame.budget.guest.idle_ns, DETAIL),
   VPROF_COLUMN("driver_ns", NS, frame.budget.guest.driver_ns, DETAIL),
   VPROF_COLUMN("wait_ns", NS, frame.budget.guest.wait_ns, OPTIONAL),
   VPROF_COLUMN("present_ns", NS, frame.budget.guest.present_ns, DETAIL),
   HOST_COLUMNS(frame.host),
   VPROF_COLUMN("links", COUNT, frame.links, DETAIL),
   VPROF_COLUMN("submits", COUNT, frame.traffic.submits, OPTIONAL),
   VPROF_COLUMN("round_trips", COUNT, frame.traffic.round_trips, OPTIONAL),
   VPROF_COLUMN("command_bytes", BYTES, frame.traffic.command_bytes, DETAIL),
   VPROF_COLUMN("uploads", COUNT, frame.traffic.uploads, DETAIL),
   VPROF_COLUMN("upload_bytes", BYTES, frame.traffic.upload_bytes, DETAIL),
   VPROF_COLUMN("readbacks", COUNT, frame.traffic.readbacks, DETAIL),
   VPROF_COLUMN("readback_bytes", BYTES, frame.traffic.readback_bytes, DETAIL),
   VPROF_COLUMN("lag_ns", NS, frame.lag_ns, DETAIL),
   VPROF_COUNTER_COLUMNS(frame.counts),
   VPROF_COLUMN("stubs", TEXT, stubs, MATCHED | OPTIONAL),
   VPROF_COLUMN("calls", COUNT, frame.calls, 0),
   VPROF_COLUMN("slow", FLAG, slow, OPTIONAL),
   VPROF_COLUMN("kept", FLAG, kept, OPTIONAL),
   VPROF_COLUMN("contents", TEXT, contents, MATCHED | OPTIONAL),
   BETWEEN_COLUMNS,
   VPROF_COLUMN("kernel_submit_ns", NS, frame.kernel.submit_ns, DETAIL),
   VPROF_COLUMN("kernel_wait_ns", NS, frame.kernel.wait_ns, DETAIL),
   VPROF_COLUMN("gpu_missing", TEXT, gpu_missing, OPTIONAL),
   {0},
};
#undef ROW

static void
add_frame(void *data, const struct vprof_frame *frame)
{
   bool chosen = frame->context->slow_ns != VPROF_NONE;
   struct frame_row row = {
      .place = place_of(frame->context),
      .frame = *frame,
      .limit = vprof_limit_word(vprof_budget_limit(&frame->budget)),
      .gpu_missing = vprof_frame_gpu_missing(frame),
      .slow = chosen ? frame->slow : VPROF_NONE,
      .kept = chosen ? !frame->thinned : VPROF_NONE,
      .between = vprof_between_mean(frame->context, &frame->budget.between, frame->has_between),
   };

   if (!frame->has_kernel)
      row.frame.kernel = (struct vprof_kernel_cost){VPROF_NONE, VPROF_NONE};
   if (frame->contents)
      row.contents =
         vprof_intern_string(vprof_word_list(vprof_content_words, frame->contents).text);
   if (frame->stubbing.stubs)
      row.stubs = vprof_intern_string(vprof_stub_list(frame->stubbing.stubs).text);
   if (frame->host_ns == VPROF_NONE)
      row.frame.host = no_host_cost;
   if (!frame->context->guest.present)
      row.frame.budget.guest =
         (struct vprof_guest_cost){VPROF_NONE, VPROF_NONE, VPROF_NONE, VPROF_NONE, VPROF_NONE};
   add_row(data, frame->number, &row);
}

static void
fill_frames(struct vprof_table *table, const struct vprof_selection *selection)
{
   replay_all(table, selection, (struct vprof_visitor){.frame = add_frame});
}

const struct vprof_view vprof_view_frame = {
   .key = "frame",
   .columns = frame_columns,
   .row_size = sizeof(struct frame_row),
   .rank_column = "frame_ns",
   .of_passes = true,
   .fill = fill_frames,
};

struct call_row {
   struct place place;
   struct vprof_call call;
};

#define ROW struct call_row
static const struct vprof_column call_columns[] = {
   PLACE_COLUMNS,
   VPROF_COLUMN("frame", ID, call.frame, 0),
   VPROF_COLUMN("call", ID, call.sequence, 0),
   VPROF_COLUMN("gl_call", ID, call.gl_call, OPTIONAL),
   VPROF_COLUMN("name", TEXT, call.name, MATCHED),
   VPROF_COLUMN("program", ID, call.program.name, 0),
   VPROF_COST_COLUMNS(call),
   VPROF_COLUMN("wait_ns", NS, call.wait_ns, OPTIONAL),
   VPROF_COLUMN("function", TEXT, call.function, MATCHED | DETAIL),
   VPROF_COLUMN("gl_name", TEXT, call.gl_name, MATCHED | DETAIL),
   VPROF_COLUMN("program_hash", TEXT, call.program.hash, DETAIL),
   VPROF_COLUMN("program_label", TEXT, call.program.label, MATCHED | OPTIONAL),
   VPROF_COLUMN("group", TEXT, call.group, MATCHED | OPTIONAL),
   VPROF_COLUMN("target", TEXT, call.target, DETAIL),
   VPROF_COLUMN("draws", COUNT, call.draws, DETAIL),
   VPROF_COLUMN("submits", COUNT, call.submits, DETAIL),
   HOST_COLUMNS(call.host),
   VPROF_COUNTER_COLUMNS(call.counts),
   VPROF_COLUMN("bytes", BYTES, call.bytes, OPTIONAL),
   VPROF_COLUMN("object", TEXT, call.object, MATCHED | OPTIONAL),
   VPROF_COLUMN("guest_blocked_ns", NS, call.blocked_ns, DETAIL),
   {0},
};
#undef ROW

static void
add_call(void *data, const struct vprof_call *call)
{
   struct call_row row = {place_of(call->context), *call};

   if (call->host_ns == VPROF_NONE)
      row.call.host = no_host_cost;
   if (!call->context->guest.present)
      row.call.blocked_ns = VPROF_NONE;
   add_row(data, call->frame, &row);
}

static void
add_draw(void *data, const struct vprof_call *call)
{
   if (call->draws)
      add_call(data, call);
}

static void
fill_calls(struct vprof_table *table, const struct vprof_selection *selection)
{
   replay_all(table, selection, (struct vprof_visitor){.call = add_call});
}

static void
fill_draws(struct vprof_table *table, const struct vprof_selection *selection)
{
   replay_all(table, selection, (struct vprof_visitor){.call = add_draw});
}

const struct vprof_view vprof_view_call = {
   .key = "call",
   .columns = call_columns,
   .row_size = sizeof(struct call_row),
   .of_calls = true,
   .fill = fill_calls,
};
const struct vprof_view vprof_view_draw = {
   .key = "draw",
   .columns = call_columns,
   .row_size = sizeof(struct call_row),
   .of_calls = true,
   .fill = fill_draws,
};

struct pass_row {
   struct place place;
   struct vprof_pass pass;
};

#define ROW struct pass_row
static const struct vprof_column pass_columns[] = {
   PLACE_COLUMNS,
   VPROF_COLUMN("frame", ID, pass.frame, 0),
   VPROF_COLUMN("pass", ID, pass.index, 0),
   VPROF_COLUMN("target", TEXT, pass.target, MATCHED),
   VPROF_COLUMN("group", TEXT, pass.group, MATCHED | OPTIONAL),
   VPROF_COLUMN("calls", COUNT, pass.totals.calls, 0),
   VPROF_COLUMN("draws", COUNT, pass.totals.draws, 0),
   VPROF_COST_COLUMNS(pass.totals),
   VPROF_COUNTER_COLUMNS(pass.totals.counts),
   {0},
};
#undef ROW

static void
add_pass(void *data, const struct vprof_pass *pass)
{
   add_row(data, pass->frame, &(struct pass_row){place_of(pass->context), *pass});
}

static void
add_call_to_pass(void *data, const struct vprof_call *call)
{
   vprof_pass_builder_add(data, call);
}

static void
fill_passes(struct vprof_table *table, const struct vprof_selection *selection)
{
   struct filler filler = {table, selection->frames};
   struct vprof_pass_builder builder = {.visit = add_pass, .data = &filler};

   for (unsigned i = 0; i < selection->context_count; i++) {
      vprof_walk(selection->contexts[i],
                 &(struct vprof_visitor){.call = add_call_to_pass, .data = &builder});
      vprof_pass_builder_flush(&builder);
   }
}

const struct vprof_view vprof_view_pass = {
   .key = "pass",
   .columns = pass_columns,
   .row_size = sizeof(struct pass_row),
   .of_calls = true,
   .of_passes = true,
   .fill = fill_passes,
};

struct submit_row {
   struct place place;
   struct vprof_submit submit;
};

#define ROW struct submit_row
static const struct vprof_column submit_columns[] = {
   PLACE_COLUMNS,
   VPROF_COLUMN("frame", ID, submit.frame, 0),
   VPROF_COLUMN("submit", ID, submit.number, 0),
   VPROF_COLUMN("reason", TEXT, submit.reason, MATCHED),
   VPROF_COLUMN("bytes", BYTES, submit.bytes, 0),
   VPROF_COLUMN("draws", COUNT, submit.draws, 0),
   VPROF_COST_COLUMNS(submit),
   VPROF_COLUMN("wait_ns", NS, submit.wait_ns, 0),
   VPROF_COLUMN("queue_ns", NS, submit.queue_ns, 0),
   VPROF_COLUMN("transfer_bytes", BYTES, submit.transfer_bytes, 0),
   VPROF_COLUMN("others_ns", NS, submit.others_ns, OPTIONAL),
   VPROF_COLUMN("early_ns", NS, submit.early_ns, DETAIL),
   {0},
};
#undef ROW

static void
add_submit(void *data, const struct vprof_submit *submit)
{
   add_row(data, submit->frame, &(struct submit_row){place_of(submit->context), *submit});
}

static void
fill_submits(struct vprof_table *table, const struct vprof_selection *selection)
{
   struct filler filler = {table, selection->frames};

   for (unsigned i = 0; i < selection->context_count; i++)
      vprof_walk_submits(selection->contexts[i], add_submit, &filler);
}

const struct vprof_view vprof_view_submit = {
   .key = "submit",
   .columns = submit_columns,
   .row_size = sizeof(struct submit_row),
   .of_passes = true,
   .fill = fill_submits,
};

struct stall_row {
   struct place place;
   uint64_t frame, call, gl_call, wait_ns, bytes, host_busy_ns, gpu_busy_ns;
   const char *name, *function, *object, *group, *why, *where, *backtrace;
   struct vprof_between between;
};

#define ROW struct stall_row
static const struct vprof_column stall_columns[] = {
   PLACE_COLUMNS,
   VPROF_COLUMN("frame", ID, frame, 0),
   VPROF_COLUMN("call", ID, call, 0),
   VPROF_COLUMN("gl_call", ID, gl_call, OPTIONAL),
   VPROF_COLUMN("name", TEXT, name, MATCHED),
   VPROF_COLUMN("function", TEXT, function, MATCHED),
   VPROF_COLUMN("wait_ns", NS, wait_ns, 0),
   VPROF_COLUMN("why", TEXT, why, MATCHED),
   VPROF_COLUMN("host_busy_ns", NS, host_busy_ns, DETAIL),
   VPROF_COLUMN("gpu_busy_ns", NS, gpu_busy_ns, DETAIL),
   VPROF_COLUMN("bytes", BYTES, bytes, OPTIONAL),
   VPROF_COLUMN("object", TEXT, object, MATCHED | OPTIONAL),
   VPROF_COLUMN("group", TEXT, group, MATCHED | OPTIONAL),
   VPROF_COLUMN("where", TEXT, where, DETAIL),
   VPROF_COLUMN("backtrace", TEXT, backtrace, MATCHED | OPTIONAL),
   BETWEEN_COLUMNS,
   {0},
};
#undef ROW

static void
add_stall(void *data, const struct vprof_call *call)
{
   const struct vprof_recorded_context *context = call->context;
   const struct vprof_overlap *during = &call->during_wait;

   if (!vprof_call_stalled(call))
      return;

   bool measured = context->clock.known && context->samples[VPROF_SAMPLE_VALID];
   uint64_t host_ns = during->cpu_ns + during->compile_ns + during->upload_ns + during->readback_ns;
   add_row(
      data, call->frame,
      &(struct stall_row){
         .place = place_of(context),
         .frame = call->frame,
         .call = call->sequence,
         .gl_call = call->gl_call,
         .wait_ns = call->wait_ns,
         .bytes = call->bytes,
         .host_busy_ns = context->clock.known ? host_ns : VPROF_NONE,
         .gpu_busy_ns = measured ? during->gpu_ns : VPROF_NONE,
         .between = vprof_between_mean(context, &during->between, measured),
         .name = vprof_stall_name(call),
         .function = call->function,
         .object = call->object,
         .group = call->group,
         .why = vprof_limit_word(vprof_stall_limit(context, call->cause, call->wait_ns, during)),
         .where = vprof_stack_innermost(call->stack),
         .backtrace = vprof_stack_whole(call->stack),
      });
}

static void
fill_stalls(struct vprof_table *table, const struct vprof_selection *selection)
{
   replay_all(table, selection, (struct vprof_visitor){.call = add_stall});
}

const struct vprof_view vprof_view_stall = {
   .key = "stall",
   .columns = stall_columns,
   .row_size = sizeof(struct stall_row),
   .order = VPROF_VIEW_RANKED,
   .rank_column = "wait_ns",
   .of_calls = true,
   .fill = fill_stalls,
};
