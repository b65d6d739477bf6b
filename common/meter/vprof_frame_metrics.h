/* SPDX-License-Identifier: MIT */

/* All that is known of one frame, and how that is stored without its calls. */

#ifndef VPROF_FRAME_METRICS_H
#define VPROF_FRAME_METRICS_H

#include "common/base/vprof_value.h"
#include "common/record/vprof_stream.h"
#include "vprof_join.h"

struct vprof_counts {
   uint64_t vertices, primitives, pixels;
};

struct vprof_traffic {
   uint64_t submits, command_bytes, round_trips;
   uint64_t uploads, upload_bytes, readbacks, readback_bytes;
};

/* For when only the host's records are there to count. */
static inline void
vprof_traffic_add_command(struct vprof_traffic *traffic, const struct vprof_command_record *command)
{
   if (command->upload_ns) {
      traffic->uploads++;
      traffic->upload_bytes += command->bytes;
   } else if (command->readback_ns && !(command->flags & VPROF_COMMAND_PRESENT)) {
      traffic->readbacks++;
      traffic->readback_bytes += command->bytes;
   }
}

/* Time in the calls that reach the transport: on a virtio-gpu device, the kernel's. */
struct vprof_kernel_cost {
   uint64_t submit_ns, wait_ns;
};

/* Why a frame whose GPU was being timed has no time. */
enum vprof_gpu_gap {
   VPROF_GPU_GAP_UNREAD,
   VPROF_GPU_GAP_LOST,
   VPROF_GPU_GAP_REJECTED,
   VPROF_GPU_GAP_MID_PASS,
};

/* What was not measured is VPROF_NONE. */
#define VPROF_FRAME_METRICS_MEMBERS                                                   \
   uint64_t number;                                                                   \
   uint64_t calls;                                                                    \
   uint64_t draws;                                                                    \
   struct vprof_budget budget; /* only frame_ns, if the guest was not recorded */     \
   uint64_t guest_ns;                                                                 \
   struct vprof_traffic traffic;                                                      \
   uint64_t host_ns;                                                                  \
   struct vprof_host_cost host;                                                       \
   uint64_t links;                                                                    \
   uint64_t gpu_ns;                                                                   \
   enum vprof_gpu_gap gpu_gap; /* if that is missing */                               \
   uint64_t lag_ns;            /* from its end in the guest to its end on the host */ \
   struct vprof_counts counts;                                                        \
   struct vprof_kernel_cost kernel;                                                   \
   bool has_kernel, has_between;

struct vprof_frame_metrics {
   VPROF_FRAME_METRICS_MEMBERS
};

struct vprof_counts vprof_joined_counts(const struct vprof_joined *joined);
uint64_t vprof_joined_gpu_ns(const struct vprof_joined *joined, bool settled);
void vprof_frame_metrics_set_host(struct vprof_frame_metrics *figures,
                                  const struct vprof_joined *joined, bool gpu_settled);

/* Records the figures that a frame's own record lacks, for when its other records are not kept. */
void vprof_frame_metrics_write(const struct vprof_frame_metrics *figures, bool slow,
                               struct vprof_stream *out);
void vprof_frame_metrics_read_shares(struct vprof_frame_metrics *figures,
                                     const struct vprof_shares_record *record);
void vprof_frame_metrics_read_between(struct vprof_frame_metrics *figures,
                                      const struct vprof_between_record *record);
void vprof_frame_metrics_read_host(struct vprof_frame_metrics *figures,
                                   const struct vprof_host_sum_record *record);

#endif
