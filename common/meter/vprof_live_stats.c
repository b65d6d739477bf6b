/* SPDX-License-Identifier: MIT */

#include "vprof_live_stats.h"

#include <stdlib.h>

struct vprof_live_stats *
vprof_live_stats_create(void)
{
   struct vprof_live_stats *board = calloc(1, sizeof(*board));

   if (board) {
      pthread_mutex_init(&board->recent_lock, NULL);
      pthread_mutex_init(&board->sums_lock, NULL);
   }
   return board;
}

void
vprof_live_stats_destroy(struct vprof_live_stats *board)
{
   if (!board)
      return;
   pthread_mutex_destroy(&board->recent_lock);
   pthread_mutex_destroy(&board->sums_lock);
   free(board);
}

struct vprof_live_stats_program *
vprof_live_stats_program(struct vprof_live_stats *board, uint64_t name, uint64_t hash)
{
   for (unsigned i = 0; i < board->program_count; i++) {
      if (board->programs[i].name == name && board->programs[i].hash == hash)
         return &board->programs[i];
   }

   if (board->program_count == VPROF_LIVE_STATS_PROGRAMS) {
      board->program_count = 0;
      board->clearings++;
   }
   board->programs[board->program_count] =
      (struct vprof_live_stats_program){.name = name, .hash = hash};
   return &board->programs[board->program_count++];
}

void
vprof_live_stats_add(struct vprof_live_stats *board, const struct vprof_frame_metrics *frame)
{
   struct vprof_live_stats_sums *sums = &board->sums;

   sums->frames++;
   sums->draws += frame->draws;
   sums->submits += frame->traffic.submits;
   sums->upload_bytes = vprof_value_sum(sums->upload_bytes, frame->traffic.upload_bytes);
   sums->readback_bytes += frame->traffic.readback_bytes;
   vprof_budget_add(&sums->budget, &frame->budget);
   if (frame->host_ns != VPROF_NONE) {
      sums->host_frames++;
      sums->links += frame->links;
      vprof_host_cost_add(&sums->host, &frame->host);
   }
   if (frame->gpu_ns != VPROF_NONE) {
      sums->gpu_frames++;
      sums->gpu_ns += frame->gpu_ns;
   }

   pthread_mutex_lock(&board->recent_lock);
   board->recent[board->recent_count++ % VPROF_LIVE_STATS_FRAMES] = *frame;
   pthread_mutex_unlock(&board->recent_lock);
}

bool
vprof_live_stats_find(struct vprof_live_stats *board, uint64_t number,
                      struct vprof_frame_metrics *frame)
{
   const struct vprof_frame_metrics *found = NULL;

   pthread_mutex_lock(&board->recent_lock);
   for (uint64_t age = 1; age <= vprof_min(board->recent_count, VPROF_LIVE_STATS_FRAMES); age++) {
      found = &board->recent[(board->recent_count - age) % VPROF_LIVE_STATS_FRAMES];
      if (found->number <= number)
         break;
   }
   if (found)
      *frame = *found;
   pthread_mutex_unlock(&board->recent_lock);
   return found;
}
