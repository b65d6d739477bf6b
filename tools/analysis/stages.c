/* SPDX-License-Identifier: MIT */

#include "stages.h"

#include "common/base/vprof_clock.h"

#define MEAN(metric) vprof_metric_mean(sums, VPROF_METRIC_##metric)

uint64_t
vprof_stage_busy_ns(const struct vprof_metric_sums *sums, enum vprof_stage stage)
{
   /* The GPU's share also has the work of another context that this one waited for. */
   if (stage == VPROF_STAGE_GPU && sums->measured.gpu_ns)
      return vprof_max(MEAN(GPU_NS), sums->total.shares_ns[VPROF_LIMIT_GPU] / sums->frames);
   if (stage != VPROF_STAGE_HOST)
      return stage == VPROF_STAGE_GUEST ? MEAN(GUEST_NS) : VPROF_NONE;
   return MEAN(HOST_NS) == VPROF_NONE
             ? VPROF_NONE
             : vprof_max(vprof_minus(MEAN(HOST_NS), vprof_value_or_0(MEAN(HOST_SPIN_NS))),
                         vprof_value_or_0(MEAN(DRIVER_THREAD_NS)));
}

/* What the stage would still have to do. */
static uint64_t
busy_without_ns(const struct vprof_metric_sums *sums, enum vprof_stage stage,
                enum vprof_limit limit)
{
   uint64_t busy_ns = vprof_value_or_0(vprof_stage_busy_ns(sums, stage));

   switch (limit) {
   case VPROF_LIMIT_APP:
   case VPROF_LIMIT_FRONTEND:
   case VPROF_LIMIT_GUEST_DRIVER:
      return stage == VPROF_STAGE_GUEST ? 0 : busy_ns;
   case VPROF_LIMIT_HOST_CPU:
      return stage == VPROF_STAGE_HOST ? 0 : busy_ns;
   case VPROF_LIMIT_GPU:
      return stage == VPROF_STAGE_GPU ? 0 : busy_ns;
   case VPROF_LIMIT_COMPILE:
   case VPROF_LIMIT_UPLOAD:
   case VPROF_LIMIT_READBACK:
   case VPROF_LIMIT_PRESENT:
      return vprof_min(busy_ns, stage == VPROF_STAGE_GUEST  ? MEAN(APP_NS)
                                : stage == VPROF_STAGE_HOST ? MEAN(DECODE_NS) + MEAN(GL_DRIVER_NS)
                                                            : busy_ns);
   default:
      return busy_ns;
   }
}

struct vprof_headroom
vprof_headroom(const struct vprof_metric_sums *sums, enum vprof_limit limit)
{
   uint64_t share_ns = vprof_value_mean(sums->total.shares_ns[limit], sums->frames);
   struct vprof_headroom headroom = {share_ns, VPROF_STAGE_COUNT};

   if (limit == VPROF_LIMIT_UNKNOWN || (limit != VPROF_LIMIT_CAPPED && !sums->measured.gpu_ns))
      return (struct vprof_headroom){VPROF_NONE, VPROF_STAGE_COUNT};

   /* Work that goes on while a frame waits for its refresh hides that wait. */
   if (limit == VPROF_LIMIT_CAPPED && share_ns < MEAN(FRAME_NS) / 20)
      headroom.ns = VPROF_NONE;
   for (enum vprof_stage stage = 0; stage < VPROF_STAGE_COUNT; stage++) {
      uint64_t room_ns = vprof_minus(MEAN(FRAME_NS), busy_without_ns(sums, stage, limit));

      if (room_ns < headroom.ns)
         headroom = (struct vprof_headroom){room_ns, stage};
   }
   return headroom;
}
