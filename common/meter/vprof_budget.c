/* SPDX-License-Identifier: MIT */

#include "vprof_budget.h"

#include "common/base/vprof_clock.h"

const char *
vprof_limit_word(enum vprof_limit limit)
{
   static const char *const words[VPROF_LIMIT_COUNT] = {
#define X(name, word) word,
      VPROF_LIMITS(X)
#undef X
   };

   return words[limit];
}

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

void
vprof_between_add(struct vprof_between *sum, const struct vprof_between *part)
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
   vprof_between_add(&sum->between, &part->between);
}

void
vprof_budget_charge_wait(struct vprof_budget *budget, const struct vprof_wait_record *wait,
                         const struct vprof_overlap *overlap)
{
   uint64_t *shares = budget->shares_ns;
   uint64_t left = wait->duration_ns;

   vprof_between_add(&budget->between, &overlap->between);
   if (wait->cause == VPROF_CAUSE_UPLOAD || wait->cause == VPROF_CAUSE_READBACK) {
      shares[wait->cause == VPROF_CAUSE_UPLOAD ? VPROF_LIMIT_UPLOAD : VPROF_LIMIT_READBACK] += left;
      budget->charged_wait_ns += left;
      return;
   }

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
   shares[VPROF_LIMIT_SYNC] += left;
   budget->charged_wait_ns += wait->duration_ns;
}

void
vprof_budget_close(struct vprof_budget *budget, const struct vprof_frame_record *frame,
                   bool host_measured)
{
   struct vprof_guest_cost *guest = &budget->guest;
   uint64_t *shares = budget->shares_ns;
   uint64_t left = frame->duration_ns;

   budget->frame_ns = frame->duration_ns;
   guest->wait_ns = take(&left, frame->wait_ns);
   guest->present_ns = take(&left, frame->present_ns);
   guest->driver_ns = take(&left, frame->driver_ns);
   guest->idle_ns = take(&left, frame->idle_ns);
   guest->app_ns = left;

   left = guest->driver_ns;
   shares[VPROF_LIMIT_UPLOAD] += take(&left, frame->upload_ns);
   shares[VPROF_LIMIT_READBACK] += take(&left, frame->readback_ns);
   shares[VPROF_LIMIT_COMPILE] += take(&left, frame->compile_ns);
   shares[VPROF_LIMIT_GUEST_DRIVER] += left;
   shares[VPROF_LIMIT_APP] += guest->app_ns;
   shares[VPROF_LIMIT_IDLE] += guest->idle_ns;
   shares[VPROF_LIMIT_PRESENT] += vprof_minus(guest->present_ns, budget->charged_present_ns);

   if (!host_measured) {
      shares[VPROF_LIMIT_UNKNOWN] += take(&shares[VPROF_LIMIT_SYNC], UINT64_MAX);
      budget->between = (struct vprof_between){0};
   }
   /* The thread also waited in other contexts, whose hosts this frame knows nothing of. */
   shares[VPROF_LIMIT_UNKNOWN] += vprof_minus(guest->wait_ns, budget->charged_wait_ns);
}

void
vprof_budget_add(struct vprof_budget *sum, const struct vprof_budget *frame)
{
   sum->frame_ns += frame->frame_ns;
   sum->guest.app_ns += frame->guest.app_ns;
   sum->guest.idle_ns += frame->guest.idle_ns;
   sum->guest.driver_ns += frame->guest.driver_ns;
   sum->guest.wait_ns += frame->guest.wait_ns;
   sum->guest.present_ns += frame->guest.present_ns;
   vprof_between_add(&sum->between, &frame->between);
   for (unsigned i = 0; i < VPROF_LIMIT_COUNT; i++)
      sum->shares_ns[i] += frame->shares_ns[i];
}

enum vprof_limit
vprof_budget_limit(const struct vprof_budget *budget)
{
   enum vprof_limit limit = VPROF_LIMIT_UNKNOWN;

   for (enum vprof_limit i = VPROF_LIMIT_APP; i < VPROF_LIMIT_UNKNOWN; i++) {
      if (budget->shares_ns[i] > budget->shares_ns[limit])
         limit = i;
   }
   return limit;
}
