/* SPDX-License-Identifier: MIT */

#include "html_rankings.h"

#include <inttypes.h>

#include "analysis/views/columns.h"
#include "model/symbols.h"

static const char *const names[VPROF_HTML_RANKINGS] = {"passes", "programs", "stalls", "functions",
                                                       "groups"};

struct sum_row {
   uint64_t entry, frame;
   struct vprof_totals totals;
};

struct key_row {
   struct vprof_entry entry;
   const char *backtrace;
};

struct ranked_pass {
   uint64_t pass, entry, untimed;
};

#define ROW struct sum_row
static const struct vprof_column sum_columns[] = {
   NUMBER("entry", entry),
   NUMBER("frame", frame),
   NUMBER("calls", totals.calls),
   NUMBER("draws", totals.draws),
   NUMBER("bytes", totals.bytes),
   NUMBER("wait_ns", totals.wait_ns),
   COST_COLUMNS(totals),
   NUMBER("guest_compile_ns", totals.guest_compile_ns),
   NUMBER("host_compile_ns", totals.host_compile_ns),
   {0},
};
#undef ROW

#define ROW struct key_row
static const struct vprof_column key_columns[] = {
   NUMBER("number", entry.key.number), TEXT("first", entry.key.texts[0]),
   TEXT("second", entry.key.texts[1]), TEXT("label", entry.label),
   TEXT("backtrace", backtrace),       {0},
};
#undef ROW

#define ROW struct ranked_pass
static const struct vprof_column pass_columns[] = {
   NUMBER("pass", pass),
   NUMBER("entry", entry),
   NUMBER("untimed", untimed),
   {0},
};
#undef ROW

static void
close_row(struct vprof_html_sums *sums, struct sum_row *row)
{
   if (!row->totals.calls)
      return;
   vprof_packed_add(&sums->rows, row);
   sums->owner->rows++;
}

static void
watch(void *data, const struct vprof_entry *entry, const struct vprof_totals *totals,
      uint64_t frame)
{
   struct vprof_html_sums *sums = data;
   struct vprof_html_rankings *owner = sums->owner;

   if (entry->index >= sums->open->len)
      g_array_set_size(sums->open, entry->index + 1);

   struct sum_row *row = &g_array_index(sums->open, struct sum_row, entry->index);
   if (row->frame != frame || !row->totals.calls) {
      close_row(sums, row);
      *row = (struct sum_row){entry->index, frame, VPROF_NO_TOTALS};
   }
   vprof_totals_add(&row->totals, totals);

   owner->entries_of_call[sums - owner->of] = entry->index;
   if (sums == &owner->of[VPROF_HTML_PASSES] && !owner->follows)
      vprof_packed_add(&owner->passes,
                       &(struct ranked_pass){owner->rankings.builder.number, entry->index,
                                             totals->gpu_ns == VPROF_NONE});
}

static bool
is_summed(void *data, uint64_t frame)
{
   const struct vprof_html_rankings *rankings = data;

   return frame <= rankings->last_frame && vprof_frame_range_has(rankings->summary->range, frame);
}

static void
add_call(void *data, const struct vprof_call *call)
{
   struct vprof_html_rankings *rankings = data;

   for (unsigned i = 0; i < VPROF_HTML_RANKINGS; i++)
      rankings->entries_of_call[i] = VPROF_NONE;
   if (is_summed(rankings, call->frame))
      vprof_rankings_add(&rankings->rankings, call);
}

static void
add_frame(void *data, const struct vprof_frame *frame)
{
   struct vprof_html_rankings *rankings = data;

   if (rankings->rows > rankings->most_rows)
      rankings->last_frame = MIN(rankings->last_frame, frame->number);
}

struct vprof_visitor
vprof_html_rankings_begin(struct vprof_html_rankings *rankings, const struct vprof_summary *summary,
                          struct vprof_texts *texts, uint64_t most_rows)
{
   struct vprof_rankings *all = &rankings->rankings;
   struct vprof_tally *tallies[VPROF_HTML_RANKINGS] = {&all->passes, &all->programs, &all->stalls,
                                                       &all->functions, &all->groups};

   *rankings = (struct vprof_html_rankings){.summary = summary,
                                            .passes = {.columns = pass_columns, .texts = texts},
                                            .most_rows = most_rows,
                                            .last_frame = VPROF_NONE};
   vprof_rankings_init(all, summary->context);
   all->has_functions = all->has_groups = true;
   for (unsigned i = 0; i < VPROF_HTML_RANKINGS; i++) {
      rankings->of[i] = (struct vprof_html_sums){rankings,
                                                 tallies[i],
                                                 g_array_new(false, true, sizeof(struct sum_row)),
                                                 {.columns = sum_columns, .texts = texts}};
      tallies[i]->watch = watch;
      tallies[i]->watch_data = &rankings->of[i];
   }
   return (struct vprof_visitor){add_call, add_frame, .data = rankings};
}

static json_t *
end_sums(struct vprof_html_sums *sums)
{
   struct vprof_packed keys = {.columns = key_columns, .texts = sums->rows.texts};

   for (unsigned i = 0; i < sums->open->len; i++) {
      const struct vprof_entry *entry = sums->tally->entries->pdata[i];

      close_row(sums, &g_array_index(sums->open, struct sum_row, i));
      vprof_packed_add(&keys, &(struct key_row){*entry, vprof_stack_whole(entry->stack)});
   }
   g_array_unref(sums->open);
   return json_pack("{soso}", "keys", vprof_packed_end(&keys), "sums",
                    vprof_packed_end(&sums->rows));
}

void
vprof_html_rankings_end(struct vprof_html_rankings *rankings, json_t *object, GPtrArray *notes)
{
   const struct vprof_summary *summary = rankings->summary;
   struct vprof_rankings *all = &rankings->rankings;
   json_t *tables = vprof_json_put(object, "rankings", json_object());

   vprof_pass_builder_flush(&all->builder);
   rankings->follows = true;
   if (summary->followed)
      vprof_rankings_add_followed(all, summary->context, summary->followed, is_summed, rankings);
   vprof_pass_builder_flush(&all->builder);

   for (unsigned i = 0; i < VPROF_HTML_RANKINGS; i++)
      vprof_json_put(tables, names[i], end_sums(&rankings->of[i]));
   vprof_json_put(object, "passes", vprof_packed_end(&rankings->passes));
   vprof_json_put_number(object, "last_ranked", rankings->last_frame);
   if (rankings->last_frame != VPROF_NONE)
      vprof_note(notes,
                 "The tables have calls only up to frame %" PRIu64
                 ". --frames picks another stretch.",
                 rankings->last_frame);
   vprof_rankings_finish(all);
}
