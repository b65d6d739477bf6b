/* SPDX-License-Identifier: MIT */

#include "timed_run.h"

#include <math.h>

const struct vprof_time_part_info vprof_time_parts[VPROF_TIME_PART_COUNT] = {
#define X(name, word, coarse, meaning) {word, VPROF_TIME_##coarse, meaning},
   VPROF_TIME_PARTS(X)
#undef X
};

void
vprof_division_add(struct vprof_division *division, const struct vprof_summary *summary)
{
   static const enum vprof_time_part waits[VPROF_LIMIT_COUNT] = {
      [VPROF_LIMIT_IDLE] = VPROF_TIME_IDLE,     [VPROF_LIMIT_STARVED] = VPROF_TIME_IDLE,
      [VPROF_LIMIT_CAPPED] = VPROF_TIME_IDLE,   [VPROF_LIMIT_HOST_CPU] = VPROF_TIME_HOST_CPU,
      [VPROF_LIMIT_GPU] = VPROF_TIME_GPU,       [VPROF_LIMIT_COMPILE] = VPROF_TIME_COMPILE,
      [VPROF_LIMIT_UPLOAD] = VPROF_TIME_UPLOAD, [VPROF_LIMIT_READBACK] = VPROF_TIME_READBACK,
      [VPROF_LIMIT_SYNC] = VPROF_TIME_SYNC,     [VPROF_LIMIT_PRESENT] = VPROF_TIME_PRESENT,
      [VPROF_LIMIT_UNKNOWN] = VPROF_TIME_HOST,
   };
   const struct vprof_metrics *total = &summary->sums.total;
   uint64_t copy_ns = vprof_minus(total->guest_ns, total->app_ns + total->driver_ns);

   division->cpu_ns[VPROF_TIME_APP] += (double)total->app_ns;
   division->cpu_ns[VPROF_TIME_GUEST_DRIVER] += (double)total->driver_ns;
   division->cpu_ns[VPROF_TIME_PRESENT] += (double)copy_ns;
   for (enum vprof_limit limit = 0; limit < VPROF_LIMIT_COUNT; limit++) {
      uint64_t ns = total->shares_ns[limit];

      if (limit == VPROF_LIMIT_PRESENT)
         ns = vprof_minus(ns, copy_ns + total->window_wait_ns);
      if (waits[limit])
         division->wait_ns[waits[limit]] += (double)ns;
   }
   /* Any driver waits for the window system. */
   division->wait_ns[VPROF_TIME_IDLE] +=
      (double)MIN(total->window_wait_ns, total->shares_ns[VPROF_LIMIT_PRESENT]);

   if (summary->sums.frames > division->frames)
      division->period_ns = vprof_cap_holds(&summary->cap) ? summary->cap.period_ns : 0;
   division->frames += summary->sums.frames;
}

void
vprof_timed_run_measure(struct vprof_timed_run *run, const GArray *ends, uint64_t start_ns,
                        struct vprof_frame_range frames, struct vprof_frame_range shared)
{
   const struct vprof_frame_end *before = vprof_frame_end_at(ends, frames.first - 1),
                                *last = vprof_frame_end_at(ends, frames.last);
   double count = (double)(frames.last - frames.first + 1);

   run->frames = frames;
   run->frame_ns = (double)(last->time_ns - before->time_ns) / count;
   run->cpu_ns = fmin((double)(last->cpu_ns - before->cpu_ns) / count, run->frame_ns);
   run->start_up_ns = (double)(before->time_ns - start_ns);
   run->shared_ns = NAN;
   if (shared.first <= shared.last)
      run->shared_ns = (double)(vprof_frame_end_at(ends, shared.last)->time_ns -
                                vprof_frame_end_at(ends, shared.first - 1)->time_ns) /
                       (double)(shared.last - shared.first + 1);
}
