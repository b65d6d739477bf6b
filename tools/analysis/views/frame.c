/* SPDX-License-Identifier: MIT */

#include "columns.h"
#include "common/format/vprof_contents.h"

struct frame_row {
   struct vprof_place place;
   uint64_t frame, slow, kept;
   const char *limit, *stubs, *contents, *gpu_missing;
   struct vprof_metrics metrics;
};

#define ROW struct frame_row

/* Scripts read columns by position, so each that is not a metric stays behind the same one. */
static const struct {
   enum vprof_metric after;
   struct vprof_column column;
} others[] = {
   {VPROF_METRIC_GPU_NS, COLUMN("limit", TEXT, limit, MATCHED | OPTIONAL)},
   {VPROF_METRIC_PIXELS, COLUMN("stubs", TEXT, stubs, MATCHED | OPTIONAL)},
   {VPROF_METRIC_CALLS, COLUMN("slow", FLAG, slow, OPTIONAL)},
   {VPROF_METRIC_CALLS, COLUMN("kept", FLAG, kept, OPTIONAL)},
   {VPROF_METRIC_CALLS, COLUMN("contents", TEXT, contents, MATCHED | OPTIONAL)},
   {VPROF_METRIC_KERNEL_WAIT_NS, COLUMN("gpu_missing", TEXT, gpu_missing, OPTIONAL)},
};

#define LEADING 3

static struct vprof_column columns[LEADING + VPROF_METRIC_COUNT + G_N_ELEMENTS(others) + 1] = {
   PLACE_COLUMNS,
   COLUMN("frame", ID, frame, KEPT),
};

__attribute__((constructor)) static void
list_columns(void)
{
   static const enum vprof_cell_type types[] = {
      [VPROF_METRIC_UNIT_NS] = VPROF_CELL_NS,
      [VPROF_METRIC_UNIT_COUNT] = VPROF_CELL_COUNT,
      [VPROF_METRIC_UNIT_BYTES] = VPROF_CELL_BYTES,
   };
   static const unsigned flags[VPROF_METRIC_SHOWN_NEVER] = {
      [VPROF_METRIC_SHOWN_IN_DETAIL] = DETAIL,
      [VPROF_METRIC_SHOWN_IF_PRESENT] = OPTIONAL,
   };
   struct vprof_column *next = columns + LEADING;

   for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++) {
      const struct vprof_metric_info *info = &vprof_metric_infos[i];

      if (info->shown != VPROF_METRIC_SHOWN_NEVER)
         *next++ = (struct vprof_column){info->key, types[info->unit],
                                         offsetof(ROW, metrics.values) + i * sizeof(uint64_t),
                                         flags[info->shown]};
      for (unsigned j = 0; j < G_N_ELEMENTS(others); j++) {
         if (others[j].after == i)
            *next++ = others[j].column;
      }
   }
}

static void
add_frame(struct vprof_filler *filler, const struct vprof_frame *frame)
{
   bool chosen = frame->context->slow_ns != VPROF_NONE;
   struct frame_row row = {
      .place = vprof_place_of(frame->context),
      .frame = frame->number,
      .slow = chosen ? frame->slow : VPROF_NONE,
      .kept = chosen ? !frame->thinned : VPROF_NONE,
      .limit = vprof_limit_word(vprof_metrics_limit(&frame->metrics)),
      .stubs = vprof_stubs_text(frame->stubbing.stubs),
      .gpu_missing = vprof_frame_gpu_missing(frame),
      .metrics = frame->metrics,
   };

   if (frame->contents)
      row.contents =
         vprof_intern_string(vprof_word_list(vprof_content_words, frame->contents).text);
   vprof_view_add(filler, &row);
}

const struct vprof_view vprof_view_frame = {
   .meaning = "A whole frame, with its budget, limit, traffic and stubs",
   .sql_table = "frames",
   .columns = columns,
   .row_size = sizeof(ROW),
   .rank_column = "frame_ns",
   .of_passes = true,
   .frame = add_frame,
};
