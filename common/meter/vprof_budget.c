/* SPDX-License-Identifier: MIT */

#include "vprof_budget.h"

#include "common/base/vprof_clock.h"

/* Takes up to `wanted` out of `*left`. */
static uint64_t
take(uint64_t *left, uint64_t wanted)
{
   uint64_t taken = vprof_min(*left, wanted);

   *left -= taken;
   return taken;
}

struct vprof_host_cost
vprof_host_cost_of(const struct vprof_command_record *command)
{
   struct vprof_host_cost cost;
   uint64_t left = command->duration_ns;

   cost.compile_ns = take(&left, command->compile_ns);
   cost.upload_ns = take(&left, command->upload_ns);
   cost.readback_ns = take(&left, command->readback_ns);
   cost.gl_driver_ns = take(&left, command->gl_ns);
   cost.decode_ns = left;
   cost.estimated_ns = vprof_min(command->estimated_ns, cost.compile_ns);

   /* Only the total is known, so it comes out of the parts likeliest to block.
    * A compile keeps it: there the thread waits for the driver's compiler threads.
    */
   uint64_t blocked = command->blocked_ns;
   cost.readback_ns -= take(&blocked, cost.readback_ns);
   cost.upload_ns -= take(&blocked, cost.upload_ns);
   if (!cost.compile_ns) {
      cost.gl_driver_ns -= take(&blocked, cost.gl_driver_ns);
      cost.decode_ns -= take(&blocked, cost.decode_ns);
   }
   cost.blocked_ns = command->blocked_ns - blocked;
   return cost;
}

void
vprof_host_cost_add(struct vprof_host_cost *sum, const struct vprof_host_cost *cost)
{
   sum->decode_ns += cost->decode_ns;
   sum->gl_driver_ns += cost->gl_driver_ns;
   sum->compile_ns += cost->compile_ns;
   sum->upload_ns += cost->upload_ns;
   sum->readback_ns += cost->readback_ns;
   sum->estimated_ns += cost->estimated_ns;
   sum->blocked_ns += cost->blocked_ns;
}

void
vprof_host_cost_subtract(struct vprof_host_cost *sum, const struct vprof_host_cost *cost)
{
   take(&sum->decode_ns, cost->decode_ns);
   take(&sum->gl_driver_ns, cost->gl_driver_ns);
   take(&sum->compile_ns, cost->compile_ns);
   take(&sum->upload_ns, cost->upload_ns);
   take(&sum->readback_ns, cost->readback_ns);
   take(&sum->estimated_ns, cost->estimated_ns);
   take(&sum->blocked_ns, cost->blocked_ns);
}

static void
add_between(struct vprof_between *sum, const struct vprof_between *part)
{
   sum->queue_ns += part->queue_ns;
   sum->others_ns += part->others_ns;
   sum->fence_ns += part->fence_ns;
   sum->poll_ns += part->poll_ns;
   sum->fences += part->fences;
}

void
vprof_overlap_add(struct vprof_overlap *sum, const struct vprof_overlap *part)
{
   sum->cpu_ns += part->cpu_ns;
   sum->compile_ns += part->compile_ns;
   sum->upload_ns += part->upload_ns;
   sum->readback_ns += part->readback_ns;
   sum->gpu_ns += part->gpu_ns;
   add_between(&sum->between, &part->between);
}

void
vprof_budget_charge_wait(struct vprof_budget *budget, const struct vprof_wait_record *wait,
                         const struct vprof_overlap *overlap)
{
   uint64_t *shares = budget->shares_ns;
   uint64_t left = wait->duration_ns;

   add_between(&budget->between, &overlap->between);
   shares[VPROF_LIMIT_COMPILE] += take(&left, overlap->compile_ns);
   shares[VPROF_LIMIT_UPLOAD] += take(&left, overlap->upload_ns);
   shares[VPROF_LIMIT_HOST_CPU] += take(&left, overlap->cpu_ns);
   shares[VPROF_LIMIT_GPU] += take(&left, overlap->gpu_ns);

   /* Copying the image out is what presenting is, so that part stays where it is. */
   if (wait->cause == VPROF_CAUSE_PRESENT) {
      budget->charged_present_ns += wait->duration_ns - left;
      return;
   }
   shares[VPROF_LIMIT_READBACK] += take(&left, overlap->readback_ns);
   budget->charged_wait_ns += wait->duration_ns;

   /* The way to the host and back is the cost of the transfer that took it. */
   enum vprof_limit rest = wait->cause == VPROF_CAUSE_UPLOAD     ? VPROF_LIMIT_UPLOAD
                           : wait->cause == VPROF_CAUSE_READBACK ? VPROF_LIMIT_READBACK
                                                                 : VPROF_LIMIT_SYNC;
   if (rest == VPROF_LIMIT_UPLOAD && !wait->round_trip)
      shares[rest] += left; /* only sending blocks without an answer to wait for */
   else
      budget->unexplained_ns[rest] += left;
}

void
vprof_budget_close(const struct vprof_budget *budget, const struct vprof_frame_record *frame,
                   bool host_measured, struct vprof_metrics *out)
{
   uint64_t *shares = memcpy(out->shares_ns, budget->shares_ns, sizeof(out->shares_ns));
   uint64_t left = frame->duration_ns;

   out->frame_ns = frame->duration_ns;
   out->wait_ns = take(&left, frame->wait_ns);
   out->present_ns = take(&left, frame->present_ns);
   out->driver_ns = take(&left, frame->driver_ns);
   out->idle_ns = take(&left, frame->idle_ns);
   out->app_ns = left;

   left = out->driver_ns;
   shares[VPROF_LIMIT_UPLOAD] += take(&left, frame->upload_ns);
   shares[VPROF_LIMIT_READBACK] += take(&left, frame->readback_ns);
   shares[VPROF_LIMIT_COMPILE] += take(&left, frame->compile_ns);
   shares[VPROF_LIMIT_GUEST_DRIVER] += left;
   shares[VPROF_LIMIT_APP] += out->app_ns;
   shares[VPROF_LIMIT_IDLE] += out->idle_ns;
   shares[VPROF_LIMIT_PRESENT] += vprof_minus(out->present_ns, budget->charged_present_ns);

   /* The thread also waited in other contexts, whose hosts this frame knows nothing of. */
   shares[VPROF_LIMIT_UNKNOWN] += vprof_minus(out->wait_ns, budget->charged_wait_ns);
   for (unsigned i = 0; i < VPROF_LIMIT_COUNT; i++)
      shares[host_measured ? i : VPROF_LIMIT_UNKNOWN] += budget->unexplained_ns[i];
   if (!host_measured)
      return;
   out->queue_ns = budget->between.queue_ns;
   out->others_ns = budget->between.others_ns;
   out->fence_ns = budget->between.fence_ns;
   out->fence_poll_ns = budget->between.poll_ns;
   out->late_fences = budget->between.fences;
}

enum vprof_limit
vprof_wait_limit(const struct vprof_wait_record *wait, const struct vprof_overlap *overlap,
                 bool host_measured)
{
   struct vprof_frame_record frame = {.duration_ns = wait->duration_ns};
   struct vprof_budget budget = {0};
   struct vprof_metrics metrics;

   *(wait->cause == VPROF_CAUSE_PRESENT ? &frame.present_ns : &frame.wait_ns) = wait->duration_ns;
   vprof_budget_charge_wait(&budget, wait, overlap);
   vprof_budget_close(&budget, &frame, host_measured, &metrics);
   return vprof_metrics_limit(&metrics);
}
