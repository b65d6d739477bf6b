/* SPDX-License-Identifier: MIT */

/* Where a frame's time goes, and what limits it.
 *
 * The guest's own budget seldom names the cause, because mostly it waits. So
 * each wait is charged to what the host was doing meanwhile. Then the time in
 * which the guest only kept pace with the work that it was to wait for is moved
 * to that work. The shares that result are the critical path's.
 */

#ifndef VPROF_BUDGET_H
#define VPROF_BUDGET_H

#include <stdbool.h>

#include "common/format/vprof_metrics.h"

struct vprof_host_cost {
   uint64_t decode_ns, gl_driver_ns, compile_ns, upload_ns, readback_ns; /* on the CPU; disjoint */
   uint64_t estimated_ns; /* the part of compile_ns that is first draws */
   uint64_t blocked_ns;   /* inside commands, but off the CPU */
   uint64_t swizzle_ns;   /* the part of the transfers that reorders or scales pixels */
};

/* The parts of waiting in which neither the host nor the GPU had work from this context. */
struct vprof_between {
   uint64_t queue_ns;  /* a submit or request was on its way */
   uint64_t others_ns; /* the renderer was busy with other contexts */
   uint64_t fence_ns;  /* the work was done, and the guest had not woken */
   uint64_t poll_ns;   /* the part of that before the VMM found the fence signalled */
   uint64_t fences;    /* how many waits that was */
};

/* What the host did during one wait. The parts are disjoint. */
struct vprof_overlap {
   uint64_t cpu_ns, compile_ns, upload_ns, readback_ns, gpu_ns;
   uint64_t gpu_queue_ns; /* work had been issued, and the GPU had not begun it */
   struct vprof_between between;
};

void vprof_overlap_add(struct vprof_overlap *sum, const struct vprof_overlap *part);

/* What a stretch of a path through the guest, the host and the GPU can be. */
enum vprof_path_part {
   VPROF_PATH_GUEST,
   VPROF_PATH_CPU,
   VPROF_PATH_COMPILE,
   VPROF_PATH_UPLOAD,
   VPROF_PATH_READBACK,
   VPROF_PATH_GPU,
   VPROF_PATH_GPU_QUEUE,
   VPROF_PATH_LATENCY,
   VPROF_PATH_PARTS,
};

/* Differences between paths may be negative, and then wrap. */
struct vprof_path {
   uint64_t ns[VPROF_PATH_PARTS];
};

/* What a frame's waits have been charged to. */
struct vprof_budget {
   uint64_t charged_ns[VPROF_PATH_PARTS][VPROF_LIMIT_COUNT];
   uint64_t unexplained_ns[VPROF_LIMIT_COUNT]; /* in which the host was not seen to work */
   struct vprof_between between;               /* whichever shares those waits went to */
   uint64_t charged_wait_ns, charged_present_ns;
};

/* Splits a host command into its parts. The second is quicker for a plain one. */
struct vprof_host_cost vprof_host_cost_split(const struct vprof_command_record *command);

static inline struct vprof_host_cost
vprof_host_cost_of(const struct vprof_command_record *command)
{
   if (command->compile_ns | command->upload_ns | command->readback_ns | command->blocked_ns |
          command->swizzle_ns ||
       command->gl_ns > command->duration_ns)
      return vprof_host_cost_split(command);
   return (struct vprof_host_cost){.decode_ns = command->duration_ns - command->gl_ns,
                                   .gl_driver_ns = command->gl_ns};
}

static inline void
vprof_host_cost_add(struct vprof_host_cost *sum, const struct vprof_host_cost *cost)
{
   sum->decode_ns += cost->decode_ns;
   sum->gl_driver_ns += cost->gl_driver_ns;
   sum->compile_ns += cost->compile_ns;
   sum->upload_ns += cost->upload_ns;
   sum->readback_ns += cost->readback_ns;
   sum->estimated_ns += cost->estimated_ns;
   sum->blocked_ns += cost->blocked_ns;
   sum->swizzle_ns += cost->swizzle_ns;
}

void vprof_host_cost_subtract(struct vprof_host_cost *sum, const struct vprof_host_cost *cost);

static inline uint64_t
vprof_host_cost_cpu_ns(const struct vprof_host_cost *cost)
{
   return cost->decode_ns + cost->gl_driver_ns + cost->compile_ns + cost->upload_ns +
          cost->readback_ns;
}

/* A frame's budget starts as zeros, is charged each wait, and is then closed. */
void vprof_budget_charge_wait(struct vprof_budget *budget, const struct vprof_wait_record *wait,
                              const struct vprof_overlap *overlap);
/* Sets the frame's length, the guest's parts, the shares, and what lay between the sides. Only if
 * both the host's CPU and its GPU were measured is an unexplained wait latency: a transfer's, or
 * `sync`. `moved` is how the critical path differs from what was charged, and keeps what belongs
 * to earlier frames. The host's metrics must have been set.
 */
void vprof_budget_close(struct vprof_budget *budget, const struct vprof_frame_record *frame,
                        bool host_measured, struct vprof_path *moved, struct vprof_metrics *out);

/* Takes what is known of the thread's sleep out of the share of `idle`, and puts a pause in. */
void vprof_budget_explain_sleep(struct vprof_metrics *metrics,
                                const struct vprof_sleep_record *sleep);

/* The shares of a frame that was this wait and nothing else, and its limit. */
void vprof_wait_shares(const struct vprof_wait_record *wait, const struct vprof_overlap *overlap,
                       bool host_measured, struct vprof_metrics *out);
enum vprof_limit vprof_wait_limit(const struct vprof_wait_record *wait,
                                  const struct vprof_overlap *overlap, bool host_measured);

#endif
