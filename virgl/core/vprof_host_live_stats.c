/* SPDX-License-Identifier: MIT */

#include "vprof_host_live_stats.h"

#include <stdlib.h>

#include "common/format/vprof_decode.h"

struct vprof_host_live_stats *
vprof_host_live_stats_create(enum vprof_timing timing)
{
   struct vprof_host_live_stats *scorer = calloc(1, sizeof(*scorer));
   struct vprof_live_stats *board = scorer ? vprof_live_stats_create() : NULL;

   if (!board) {
      free(scorer);
      return NULL;
   }
   board->timing = timing;
   scorer->board = board;
   return scorer;
}

void
vprof_host_live_stats_destroy(struct vprof_host_live_stats *scorer)
{
   if (scorer)
      vprof_live_stats_destroy(scorer->board);
   free(scorer);
}

static void
read_submit(struct vprof_host_live_stats *scorer, const struct vprof_record *record)
{
   struct vprof_frame_metrics *frame = &scorer->frame;

   if (scorer->frame_is_whole) {
      frame->budget.frame_ns = record->time_ns - scorer->start_ns;
      if (scorer->sample_lost || scorer->board->timing == VPROF_TIMING_OFF)
         frame->gpu_ns = VPROF_NONE;
      vprof_live_stats_add(scorer->board, frame);
      *frame = (struct vprof_frame_metrics){0};
      scorer->frame_is_whole = scorer->sample_lost = false;
   }
   if (!frame->traffic.submits++)
      scorer->start_ns = record->time_ns;
}

static void
read_command(struct vprof_host_live_stats *scorer, const struct vprof_command_record *command)
{
   struct vprof_host_cost cost = vprof_host_cost_of(command);
   struct vprof_frame_metrics *frame = &scorer->frame;

   vprof_host_cost_add(&frame->host, &cost);
   vprof_traffic_add_command(&frame->traffic, command);
   frame->draws += command->draws;
   frame->links += command->links;
   if (scorer->program && command->draws) {
      scorer->program->draws += command->draws;
      scorer->program->host_ns += vprof_host_cost_cpu_ns(&cost);
   }
}

void
vprof_host_live_stats_read(struct vprof_host_live_stats *scorer, const uint8_t *block,
                           uint32_t size)
{
   struct vprof_decoder decoder = vprof_decoder_for(block, size);
   struct vprof_record record;

   while (vprof_decode(&decoder, &record)) {
      if (record.type == VPROF_RECORD_HOST_SUBMIT) {
         read_submit(scorer, &record);
      } else if (record.type == VPROF_RECORD_COMMAND) {
         read_command(scorer, &record.command);
      } else if (record.type == VPROF_RECORD_BOUNDARY) {
         scorer->frame_is_whole = true;
      } else if (record.type == VPROF_RECORD_PROGRAM) {
         scorer->program = vprof_live_stats_program(scorer->board, record.program.name, 0);
      } else if (record.type == VPROF_RECORD_SAMPLE) {
         scorer->frame.gpu_ns += record.sample.duration_ns;
         scorer->sample_lost |= record.sample.status != VPROF_SAMPLE_VALID;
      }
   }
}
