/* SPDX-License-Identifier: MIT */

/* How busy the guest's thread, the host's and the GPU are, and how much room that leaves. */

#ifndef VPROF_STAGES_H
#define VPROF_STAGES_H

#include "common/format/vprof_metrics.h"

enum vprof_stage {
   VPROF_STAGE_GUEST,
   VPROF_STAGE_HOST,
   VPROF_STAGE_GPU,
   VPROF_STAGE_COUNT,
};

/* In a mean frame, or VPROF_NONE. The host is as busy as the busier of its two threads. */
uint64_t vprof_stage_busy_ns(const struct vprof_metric_sums *sums, enum vprof_stage stage);

struct vprof_headroom {
   uint64_t ns;           /* or VPROF_NONE */
   enum vprof_stage next; /* VPROF_STAGE_COUNT if all of the limit's share can be gained */
};

/* How much shorter the mean frame would be, at most, without the limit's share. */
struct vprof_headroom vprof_headroom(const struct vprof_metric_sums *sums, enum vprof_limit limit);

#endif
