/* SPDX-License-Identifier: MIT */

#include "vprof_live_stats.h"

#include <stdio.h>
#include <stdlib.h>

struct vprof_sum_keys
vprof_sum_keys(enum vprof_metric metric)
{
   const struct vprof_metric_info *info = &vprof_metric_infos[metric];
   const char *side = info->group == VPROF_METRIC_GROUP_HOST_BUDGET ? "host_" : "";
   size_t stem = strlen(info->key) - (info->unit == VPROF_METRIC_UNIT_NS ? strlen("_ns") : 0);
   struct vprof_sum_keys keys;

   snprintf(keys.total, sizeof(keys.total), "sum_%s%s", side, info->key);
   snprintf(keys.frames, sizeof(keys.frames), "sum_%s%.*s_frames", side, (int)stem, info->key);
   return keys;
}

struct vprof_live_stats *
vprof_live_stats_create(void)
{
   struct vprof_live_stats *stats = calloc(1, sizeof(*stats));

   if (stats) {
      pthread_mutex_init(&stats->recent_lock, NULL);
      pthread_mutex_init(&stats->sums_lock, NULL);
   }
   return stats;
}

void
vprof_live_stats_destroy(struct vprof_live_stats *stats)
{
   if (!stats)
      return;
   pthread_mutex_destroy(&stats->recent_lock);
   pthread_mutex_destroy(&stats->sums_lock);
   free(stats);
}

struct vprof_live_stats_program *
vprof_live_stats_program(struct vprof_live_stats *stats, uint64_t name, uint64_t hash)
{
   for (unsigned i = 0; i < stats->program_count; i++) {
      if (stats->programs[i].name == name && stats->programs[i].hash == hash)
         return &stats->programs[i];
   }

   if (stats->program_count == VPROF_LIVE_STATS_PROGRAMS) {
      stats->program_count = 0;
      stats->clearings++;
   }
   stats->programs[stats->program_count] =
      (struct vprof_live_stats_program){.name = name, .hash = hash};
   return &stats->programs[stats->program_count++];
}

void
vprof_live_stats_add(struct vprof_live_stats *stats, const struct vprof_frame *frame)
{
   vprof_metric_sums_add(&stats->sums, &frame->metrics);

   pthread_mutex_lock(&stats->recent_lock);
   stats->recent[stats->recent_count++ % VPROF_LIVE_STATS_FRAMES] = *frame;
   pthread_mutex_unlock(&stats->recent_lock);
}

bool
vprof_live_stats_next(struct vprof_live_stats *stats, uint64_t *cursor, struct vprof_frame *frame)
{
   pthread_mutex_lock(&stats->recent_lock);
   *cursor = vprof_max(*cursor, vprof_minus(stats->recent_count, VPROF_LIVE_STATS_FRAMES));
   bool found = *cursor < stats->recent_count;
   if (found)
      *frame = stats->recent[(*cursor)++ % VPROF_LIVE_STATS_FRAMES];
   pthread_mutex_unlock(&stats->recent_lock);
   return found;
}
