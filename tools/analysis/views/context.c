/* SPDX-License-Identifier: MIT */

#include "columns.h"

struct context_row {
   uint64_t pid, context, frames, draws, draws_joined, unfinished_draws, frame_ns, guest_ns,
      host_ns, gpu_ns, dropped, invalid;
   const char *limit, *api, *sides, *timing, *command, *gpu_missing;
};

#define ROW struct context_row
static const struct vprof_column columns[] = {
   COLUMN("pid", ID, pid, 0),
   COLUMN("context", ID, context, KEPT),
   COLUMN("frames", COUNT, frames, 0),
   COLUMN("draws", COUNT, draws, 0),
   COLUMN("draws_joined", COUNT, draws_joined, MINOR),
   COLUMN("unfinished_draws", COUNT, unfinished_draws, MINOR),
   COLUMN("frame_ns", NS, frame_ns, 0),
   COLUMN("guest_ns", NS, guest_ns, 0),
   COLUMN("host_ns", NS, host_ns, 0),
   COLUMN("gpu_ns", NS, gpu_ns, 0),
   COLUMN("limit", TEXT, limit, MATCHED),
   COLUMN("api", TEXT, api, OPTIONAL),
   COLUMN("sides", TEXT, sides, 0),
   COLUMN("gpu_timing", TEXT, timing, DETAIL),
   COLUMN("records_dropped", COUNT, dropped, DETAIL),
   COLUMN("samples_invalid", COUNT, invalid, DETAIL),
   COLUMN("command", TEXT, command, MATCHED),
   COLUMN("gpu_missing", TEXT, gpu_missing, OPTIONAL),
   {0},
};

static void
add_context(struct vprof_filler *filler, const struct vprof_summary *summary)
{
   const struct vprof_recorded_context *context = summary->context;
   struct context_row row = {
      .pid = context->pid,
      .context = context->index,
      .frames = summary->frames,
      .draws = summary->draws,
      .draws_joined = summary->draws_joined,
      .unfinished_draws = summary->unfinished_draws,
      .frame_ns = summary->stats.mean_ns,
      .guest_ns = summary->guest_ns,
      .host_ns = vprof_metric_mean(&summary->sums, VPROF_METRIC_HOST_NS),
      .gpu_ns = vprof_metric_mean(&summary->sums, VPROF_METRIC_GPU_NS),
      .dropped = context->records_dropped,
      .invalid = vprof_context_invalid_samples(context),
      .limit = vprof_limit_word(summary->limit),
      .api = vprof_side_info(&context->guest, "api"),
      .sides = vprof_sides(context),
      .timing = vprof_context_timing_word(context),
      .command = vprof_context_program(context),
      .gpu_missing = summary->sums.measured.gpu_ns ? NULL : summary->gpu_missing,
   };

   vprof_view_add(filler, &row);
}

const struct vprof_view vprof_view_context = {
   .meaning = "A context, with its mean frame",
   .sql_table = "contexts",
   .columns = columns,
   .row_size = sizeof(ROW),
   .rank_column = "frames",
   .of_passes = true,
   .summary = add_context,
};
