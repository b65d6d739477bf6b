/* SPDX-License-Identifier: MIT */

/* The tables whose rows are sums. */

#include "util/intern.h"
#include "views.h"

#include "verdict.h"

#define ROW struct vprof_entry
static const struct vprof_column group_columns[] = {
   VPROF_COLUMN("name", TEXT, key.texts[0], VPROF_COLUMN_MATCHED),
   VPROF_TOTAL_COLUMNS(),
   {0},
};

static const struct vprof_column program_columns[] = {
   VPROF_COLUMN("program", ID, key.number, 0),
   VPROF_COLUMN("program_hash", TEXT, key.texts[0], VPROF_COLUMN_MATCHED | VPROF_COLUMN_OPTIONAL),
   VPROF_TOTAL_COLUMNS(),
   VPROF_COLUMN("program_label", TEXT, label, VPROF_COLUMN_MATCHED | VPROF_COLUMN_OPTIONAL),
   {0},
};
#undef ROW

struct summer {
   struct vprof_tally tally;
   struct vprof_frame_range frames;
};

/* A call counts for its innermost group alone, so that the rows add up. */
static void
add_by_group(void *data, const struct vprof_call *call)
{
   struct summer *summer = data;
   struct vprof_totals totals = vprof_totals_of(call);

   if (vprof_frame_range_has(summer->frames, call->frame))
      vprof_tally_add(&summer->tally, &(struct vprof_key){0, {call->group}}, &totals, call->frame,
                      call->gpu_ns);
}

static void
add_by_program(void *data, const struct vprof_call *call)
{
   struct summer *summer = data;

   if (call->program.name == VPROF_NONE || !vprof_frame_range_has(summer->frames, call->frame))
      return;

   struct vprof_totals totals = vprof_totals_of(call);
   vprof_tally_add_program(&summer->tally, call, &totals, call->gpu_ns);
}

/* In a capture that began late, these have no calls unless they are used. */
static void
add_earlier_programs(struct vprof_tally *tally, const struct vprof_recorded_context *context)
{
   for (unsigned i = 0; i < context->linked->len; i++) {
      const struct vprof_linked_record *program =
         &g_array_index(context->linked, struct vprof_linked_record, i);

      vprof_tally_find(tally,
                       &(struct vprof_key){program->name, {vprof_intern_hash(program->hash)}});
   }
}

static void
fill(struct vprof_table *table, const struct vprof_selection *selection,
     void (*add_call)(void *data, const struct vprof_call *call))
{
   struct summer summer = {.frames = selection->frames};

   vprof_tally_init(&summer.tally);
   vprof_selection_replay(selection, &(struct vprof_visitor){.call = add_call, .data = &summer});
   for (unsigned i = 0; add_call == add_by_program && i < selection->context_count; i++) {
      if (!selection->frames.first && selection->frames.last == UINT64_MAX)
         add_earlier_programs(&summer.tally, selection->contexts[i]);
   }
   for (unsigned i = 0; i < summer.tally.entries->len; i++)
      vprof_table_add(table, summer.tally.entries->pdata[i]);
   vprof_tally_finish(&summer.tally);
}

#define TOTALS_VIEW(name, column_list)                                                            \
   static void fill_by_##name(struct vprof_table *table, const struct vprof_selection *selection) \
   {                                                                                              \
      fill(table, selection, add_by_##name);                                                      \
   }                                                                                              \
   const struct vprof_view vprof_view_##name = {                                                  \
      .key = #name,                                                                               \
      .columns = (column_list),                                                                   \
      .row_size = sizeof(struct vprof_entry),                                                     \
      .order = VPROF_VIEW_RANKED,                                                                 \
      .of_calls = true,                                                                           \
      .fill = fill_by_##name,                                                                     \
   }

TOTALS_VIEW(group, group_columns);
TOTALS_VIEW(program, program_columns);

struct context_row {
   uint64_t pid, context, frames, draws, draws_joined, unfinished_draws, frame_ns, guest_ns,
      host_ns, gpu_ns, dropped, invalid;
   const char *limit, *api, *sides, *timing, *command, *gpu_missing;
};

#define ROW struct context_row
static const struct vprof_column context_columns[] = {
   VPROF_COLUMN("pid", ID, pid, 0),
   VPROF_COLUMN("context", ID, context, 0),
   VPROF_COLUMN("frames", COUNT, frames, 0),
   VPROF_COLUMN("draws", COUNT, draws, 0),
   VPROF_COLUMN("draws_joined", COUNT, draws_joined, 0),
   VPROF_COLUMN("unfinished_draws", COUNT, unfinished_draws, 0),
   VPROF_COLUMN("frame_ns", NS, frame_ns, 0),
   VPROF_COLUMN("guest_ns", NS, guest_ns, 0),
   VPROF_COLUMN("host_ns", NS, host_ns, 0),
   VPROF_COLUMN("gpu_ns", NS, gpu_ns, 0),
   VPROF_COLUMN("limit", TEXT, limit, VPROF_COLUMN_MATCHED),
   VPROF_COLUMN("api", TEXT, api, VPROF_COLUMN_OPTIONAL),
   VPROF_COLUMN("sides", TEXT, sides, 0),
   VPROF_COLUMN("gpu_timing", TEXT, timing, VPROF_COLUMN_DETAIL),
   VPROF_COLUMN("records_dropped", COUNT, dropped, VPROF_COLUMN_DETAIL),
   VPROF_COLUMN("samples_invalid", COUNT, invalid, VPROF_COLUMN_DETAIL),
   VPROF_COLUMN("command", TEXT, command, VPROF_COLUMN_MATCHED),
   VPROF_COLUMN("gpu_missing", TEXT, gpu_missing, VPROF_COLUMN_OPTIONAL),
   {0},
};
#undef ROW

static void
fill_contexts(struct vprof_table *table, const struct vprof_selection *selection)
{
   for (unsigned i = 0; i < selection->context_count; i++) {
      const struct vprof_recorded_context *context = selection->contexts[i];
      struct vprof_summary summary;

      vprof_summary_init(&summary, selection->profile, context, selection->frames);
      vprof_table_add(
         table,
         &(struct context_row){
            .pid = context->pid,
            .context = context->index,
            .frames = summary.frames,
            .draws = summary.draws,
            .draws_joined = summary.draws_joined,
            .unfinished_draws = summary.unfinished_draws,
            .frame_ns = summary.stats.mean_ns,
            .guest_ns = vprof_value_mean(summary.guest_ns, summary.frames_timed),
            .host_ns = vprof_value_mean(vprof_host_cost_cpu_ns(&summary.host), summary.host_frames),
            .gpu_ns = vprof_value_mean(summary.gpu_ns, summary.gpu_frames),
            .dropped = context->records_dropped,
            .invalid = vprof_context_invalid_samples(context),
            .limit = vprof_limit_word(summary.limit),
            .api = vprof_side_info(&context->guest, "api"),
            .sides = vprof_sides(context),
            .timing = vprof_context_timing_word(context),
            .command = vprof_context_program(context),
            .gpu_missing = summary.gpu_frames ? NULL : summary.gpu_missing,
         });
      vprof_summary_finish(&summary);
   }
}

const struct vprof_view vprof_view_context = {
   .key = "context",
   .columns = context_columns,
   .row_size = sizeof(struct context_row),
   .rank_column = "frames",
   .of_passes = true,
   .fill = fill_contexts,
};
