/* SPDX-License-Identifier: MIT */

#include "vprof_host_shares.h"

#include <string.h>

/* A guest that was waiting for a fence has more work within this part of the time that it waited.
 * Any later, and it may just as well have been busy all along.
 */
#define RESUMES_WITHIN 4

/* Of the stretch in which the renderer had nothing of this context's to do. */
static void
charge_gap(struct vprof_host_shares *shares, uint64_t end_ns, uint64_t held_ns)
{
   uint64_t start_ns = shares->reached.ns ? vprof_min(shares->reached.ns, end_ns) : end_ns;
   uint64_t done_ns = vprof_min(vprof_max(shares->gpu_end.ns, start_ns), end_ns);
   uint64_t others_ns = vprof_min(held_ns, end_ns - done_ns), free_ns = end_ns - others_ns;
   uint64_t late_ns = vprof_minus(vprof_min(shares->retired.ns, free_ns), done_ns);

   if (vprof_minus(free_ns, shares->retired.ns) > late_ns / RESUMES_WITHIN)
      late_ns = 0;
   shares->ns[VPROF_LIMIT_GPU] += done_ns - start_ns;
   shares->ns[VPROF_LIMIT_SYNC] += late_ns + others_ns;
   shares->others_ns += others_ns;
   shares->reached.ns = vprof_max(shares->reached.ns, end_ns);
   shares->retired.ns = 0;
}

void
vprof_host_shares_add_submit(struct vprof_host_shares *shares, const struct vprof_record *record)
{
   charge_gap(shares, record->time_ns, record->host_submit.held_ns);
}

void
vprof_host_shares_add_command(struct vprof_host_shares *shares, const struct vprof_record *record,
                              const struct vprof_joined *joined)
{
   const struct vprof_host_cost *cost = &joined->cost;
   bool presents = record->command.flags & VPROF_COMMAND_PRESENT;

   charge_gap(shares, record->time_ns, 0);
   shares->gpu_end.ns = vprof_max(shares->gpu_end.ns, joined->end.ns);

   uint64_t for_gpu_ns =
      vprof_min(cost->blocked_ns, vprof_minus(shares->gpu_end.ns, record->time_ns));
   shares->ns[VPROF_LIMIT_GPU] += for_gpu_ns;
   shares->ns[VPROF_LIMIT_HOST_CPU] +=
      cost->decode_ns + cost->gl_driver_ns + cost->blocked_ns - for_gpu_ns;
   shares->ns[VPROF_LIMIT_COMPILE] += cost->compile_ns;
   shares->ns[VPROF_LIMIT_UPLOAD] += cost->upload_ns;
   shares->ns[presents ? VPROF_LIMIT_PRESENT : VPROF_LIMIT_READBACK] += cost->readback_ns;
   shares->reached.ns =
      vprof_max(shares->reached.ns, record->time_ns + record->command.duration_ns);
}

void
vprof_host_shares_add_retire(struct vprof_host_shares *shares, const struct vprof_record *record)
{
   shares->retired.ns = record->time_ns;
}

void
vprof_host_shares_end_frame(struct vprof_host_shares *shares, struct vprof_frame *frame)
{
   uint64_t *ns = shares->ns, left_ns = frame->frame_ns;

   /* Where the two worked at once, the busier sets the pace. */
   if (frame->gpu_ns != VPROF_NONE && frame->gpu_ns > frame->host_ns) {
      uint64_t both_ns =
         vprof_min(vprof_minus(frame->gpu_ns, ns[VPROF_LIMIT_GPU]), ns[VPROF_LIMIT_HOST_CPU]);

      ns[VPROF_LIMIT_HOST_CPU] -= both_ns;
      ns[VPROF_LIMIT_GPU] += both_ns;
   }
   for (unsigned i = 0; i < VPROF_LIMIT_COUNT; i++) {
      frame->shares_ns[i] = vprof_min(ns[i], left_ns);
      left_ns -= frame->shares_ns[i];
   }
   frame->shares_ns[frame->gpu_ns == VPROF_NONE ? VPROF_LIMIT_UNKNOWN : VPROF_LIMIT_APP] += left_ns;
   frame->others_ns = shares->others_ns;

   memset(ns, 0, sizeof(shares->ns));
   shares->others_ns = 0;
}
