/* SPDX-License-Identifier: MIT */

#include "vprof_frame_metrics.h"

_Static_assert(VPROF_RECORDED_SHARES == VPROF_LIMIT_COUNT, "a new limit needs a new record");

struct vprof_counts
vprof_joined_counts(const struct vprof_joined *joined)
{
   const struct vprof_counters_record *record = &joined->counters;
   uint64_t known = joined->counted_draws >= joined->draws ? record->known : 0;

   return (struct vprof_counts){
      known & VPROF_COUNTER_VERTICES ? record->vertices : VPROF_NONE,
      known & VPROF_COUNTER_PRIMITIVES ? record->primitives : VPROF_NONE,
      known & VPROF_COUNTER_PIXELS ? record->pixels : VPROF_NONE,
   };
}

uint64_t
vprof_joined_gpu_ns(const struct vprof_joined *joined, bool settled)
{
   bool whole = settled && !joined->lost && !joined->invalid_samples &&
                (joined->valid_samples || !joined->draws);

   return whole ? joined->gpu_ns : VPROF_NONE;
}

void
vprof_frame_metrics_set_host(struct vprof_frame_metrics *figures, const struct vprof_joined *joined,
                             bool gpu_settled)
{
   figures->host = joined->cost;
   vprof_host_cost_add(&figures->host, &joined->queued);
   figures->host_ns = joined->lost ? VPROF_NONE : vprof_host_cost_cpu_ns(&figures->host);
   figures->links = joined->lost ? VPROF_NONE : joined->links;
   figures->gpu_ns = vprof_joined_gpu_ns(joined, gpu_settled);
   figures->gpu_gap = joined->lost              ? VPROF_GPU_GAP_LOST
                      : joined->invalid_samples ? VPROF_GPU_GAP_REJECTED
                      : gpu_settled             ? VPROF_GPU_GAP_MID_PASS
                                                : VPROF_GPU_GAP_UNREAD;
   figures->counts = vprof_joined_counts(joined);
}

/* What may be missing is stored plus one, which takes VPROF_NONE to 0. */
void
vprof_frame_metrics_write(const struct vprof_frame_metrics *figures, bool slow,
                          struct vprof_stream *out)
{
   const struct vprof_host_cost *host = &figures->host;
   const struct vprof_between *between = &figures->budget.between;
   struct vprof_shares_record shares = {
      .guest_ns = figures->guest_ns,
      .submits = figures->traffic.submits,
      .command_bytes = figures->traffic.command_bytes,
      .round_trips = figures->traffic.round_trips,
      .slow = slow,
   };

   memcpy(shares.shares_ns, figures->budget.shares_ns, sizeof(shares.shares_ns));
   vprof_note_shares(out, shares);
   vprof_note_between(out, (struct vprof_between_record){
                              figures->kernel.submit_ns, figures->kernel.wait_ns,
                              figures->has_between, between->queue_ns, between->others_ns,
                              between->fence_ns, between->poll_ns, between->fences});
   if (figures->host_ns == VPROF_NONE)
      return;

   vprof_note_host_sum(out, (struct vprof_host_sum_record){
                               .decode_ns = host->decode_ns,
                               .gl_driver_ns = host->gl_driver_ns,
                               .compile_ns = host->compile_ns,
                               .upload_ns = host->upload_ns,
                               .readback_ns = host->readback_ns,
                               .estimated_ns = host->estimated_ns,
                               .blocked_ns = host->blocked_ns,
                               .links = figures->links,
                               .gpu_ns = figures->gpu_ns + 1,
                               .lag_ns = figures->lag_ns + 1,
                               .vertices = figures->counts.vertices + 1,
                               .primitives = figures->counts.primitives + 1,
                               .pixels = figures->counts.pixels + 1,
                            });
}

void
vprof_frame_metrics_read_shares(struct vprof_frame_metrics *figures,
                                const struct vprof_shares_record *record)
{
   figures->guest_ns = record->guest_ns;
   figures->traffic.submits = record->submits;
   figures->traffic.command_bytes = record->command_bytes;
   figures->traffic.round_trips = record->round_trips;
   memcpy(figures->budget.shares_ns, record->shares_ns, sizeof(record->shares_ns));
   figures->has_kernel = figures->has_between = false;
   figures->budget.between = (struct vprof_between){0};
}

void
vprof_frame_metrics_read_between(struct vprof_frame_metrics *figures,
                                 const struct vprof_between_record *record)
{
   figures->has_kernel = true;
   figures->kernel = (struct vprof_kernel_cost){record->kernel_submit_ns, record->kernel_wait_ns};
   figures->has_between = record->known;
   figures->budget.between = (struct vprof_between){
      record->queue_ns, record->others_ns, record->fence_ns, record->poll_ns, record->fences};
}

void
vprof_frame_metrics_read_host(struct vprof_frame_metrics *figures,
                              const struct vprof_host_sum_record *record)
{
   figures->host = (struct vprof_host_cost){
      record->decode_ns,   record->gl_driver_ns, record->compile_ns, record->upload_ns,
      record->readback_ns, record->estimated_ns, record->blocked_ns,
   };
   figures->host_ns = vprof_host_cost_cpu_ns(&figures->host);
   figures->links = record->links;
   figures->gpu_ns = record->gpu_ns - 1;
   figures->lag_ns = record->lag_ns - 1;
   figures->counts =
      (struct vprof_counts){record->vertices - 1, record->primitives - 1, record->pixels - 1};
}
