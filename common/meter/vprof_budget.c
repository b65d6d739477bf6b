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
vprof_host_cost_split(const struct vprof_command_record *command)
{
   struct vprof_host_cost cost;
   uint64_t left = command->duration_ns;

   cost.compile_ns = take(&left, command->compile_ns);
   cost.upload_ns = take(&left, command->upload_ns);
   cost.readback_ns = take(&left, command->readback_ns);
   cost.gl_driver_ns = take(&left, command->gl_ns);
   cost.decode_ns = left;
   cost.swizzle_ns = vprof_min(command->swizzle_ns, command->duration_ns);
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
vprof_host_cost_subtract(struct vprof_host_cost *sum, const struct vprof_host_cost *cost)
{
   take(&sum->decode_ns, cost->decode_ns);
   take(&sum->gl_driver_ns, cost->gl_driver_ns);
   take(&sum->compile_ns, cost->compile_ns);
   take(&sum->upload_ns, cost->upload_ns);
   take(&sum->readback_ns, cost->readback_ns);
   take(&sum->estimated_ns, cost->estimated_ns);
   take(&sum->blocked_ns, cost->blocked_ns);
   take(&sum->swizzle_ns, cost->swizzle_ns);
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
   sum->gpu_queue_ns += part->gpu_queue_ns;
   add_between(&sum->between, &part->between);
}

/* What a part is charged to, where the frame's own waits do not say. */
static const enum vprof_limit usual_limits[VPROF_PATH_PARTS] = {
   [VPROF_PATH_GUEST] = VPROF_LIMIT_APP,         [VPROF_PATH_CPU] = VPROF_LIMIT_HOST_CPU,
   [VPROF_PATH_COMPILE] = VPROF_LIMIT_COMPILE,   [VPROF_PATH_UPLOAD] = VPROF_LIMIT_UPLOAD,
   [VPROF_PATH_READBACK] = VPROF_LIMIT_READBACK, [VPROF_PATH_GPU] = VPROF_LIMIT_GPU,
   [VPROF_PATH_GPU_QUEUE] = VPROF_LIMIT_SYNC,    [VPROF_PATH_LATENCY] = VPROF_LIMIT_SYNC,
};

static void
charge(struct vprof_budget *budget, enum vprof_path_part part, uint64_t ns)
{
   budget->charged_ns[part][usual_limits[part]] += ns;
}

void
vprof_budget_charge_wait(struct vprof_budget *budget, const struct vprof_wait_record *wait,
                         const struct vprof_overlap *overlap)
{
   uint64_t *latency_ns = budget->charged_ns[VPROF_PATH_LATENCY];
   uint64_t left = wait->duration_ns;

   add_between(&budget->between, &overlap->between);
   charge(budget, VPROF_PATH_COMPILE, take(&left, overlap->compile_ns));
   charge(budget, VPROF_PATH_UPLOAD, take(&left, overlap->upload_ns));
   charge(budget, VPROF_PATH_CPU, take(&left, overlap->cpu_ns));
   charge(budget, VPROF_PATH_GPU, take(&left, overlap->gpu_ns));
   charge(budget, VPROF_PATH_GPU_QUEUE, take(&left, overlap->gpu_queue_ns));

   /* Copying the image out is what presenting is. */
   if (wait->cause == VPROF_CAUSE_PRESENT) {
      budget->charged_present_ns += wait->duration_ns;
      budget->charged_ns[VPROF_PATH_READBACK][VPROF_LIMIT_PRESENT] +=
         take(&left, overlap->readback_ns);
      latency_ns[VPROF_LIMIT_PRESENT] += left;
      return;
   }
   charge(budget, VPROF_PATH_READBACK, take(&left, overlap->readback_ns));
   budget->charged_wait_ns += wait->duration_ns;

   /* The way to the host and back is the cost of the transfer that took it. */
   enum vprof_limit rest = wait->cause == VPROF_CAUSE_UPLOAD     ? VPROF_LIMIT_UPLOAD
                           : wait->cause == VPROF_CAUSE_READBACK ? VPROF_LIMIT_READBACK
                                                                 : VPROF_LIMIT_SYNC;
   if (rest == VPROF_LIMIT_UPLOAD && !wait->round_trip)
      latency_ns[rest] += left; /* only sending blocks without an answer to wait for */
   else
      budget->unexplained_ns[rest] += left;
}

static void
charge_guest(struct vprof_budget *budget, const struct vprof_frame_record *frame,
             struct vprof_metrics *out)
{
   uint64_t *shares = budget->charged_ns[VPROF_PATH_GUEST];
   uint64_t left = frame->duration_ns;

   out->frame_ns = frame->duration_ns;
   out->wait_ns = take(&left, frame->wait_ns);
   out->present_ns = take(&left, frame->present_ns);
   out->driver_ns = take(&left, frame->driver_ns);
   out->idle_ns = take(&left, frame->idle_ns);
   out->app_ns = left;

   left = out->driver_ns;
   shares[VPROF_LIMIT_UPLOAD] = take(&left, frame->upload_ns);
   shares[VPROF_LIMIT_READBACK] = take(&left, frame->readback_ns);
   shares[VPROF_LIMIT_COMPILE] = take(&left, frame->compile_ns);
   shares[VPROF_LIMIT_GUEST_DRIVER] = left;
   shares[VPROF_LIMIT_APP] = out->app_ns;
   shares[VPROF_LIMIT_IDLE] = out->idle_ns;
   shares[VPROF_LIMIT_PRESENT] = vprof_minus(out->present_ns, budget->charged_present_ns);
   /* The thread also waited in other contexts, whose hosts this frame knows nothing of. */
   shares[VPROF_LIMIT_UNKNOWN] = vprof_minus(out->wait_ns, budget->charged_wait_ns);
}

static bool
is_negative(uint64_t ns)
{
   return ns > INT64_MAX;
}

/* A frame cannot give up more of a part than it has. The rest stays in `moved`. */
static void
move(struct vprof_path *path, struct vprof_path *moved)
{
   uint64_t freed_ns = 0, wanted_ns = 0;

   for (unsigned i = 0; i < VPROF_PATH_PARTS; i++) {
      uint64_t ns = is_negative(moved->ns[i]) ? take(&path->ns[i], -moved->ns[i]) : 0;

      wanted_ns += is_negative(moved->ns[i]) ? 0 : moved->ns[i];
      moved->ns[i] += ns;
      freed_ns += ns;
   }
   for (unsigned i = 0; i < VPROF_PATH_PARTS; i++) {
      if (is_negative(moved->ns[i]))
         continue;

      uint64_t ns = take(&freed_ns, vprof_share(freed_ns, moved->ns[i], wanted_ns));
      take(&wanted_ns, moved->ns[i]);
      moved->ns[i] -= ns;
      path->ns[i] += ns;
   }
}

/* Work waits for the driver's own thread before the GPU sees it. If that thread is always busy, the
 * GPU only keeps pace with it.
 */
static void
blame_driver_thread(struct vprof_path *path, const struct vprof_metrics *metrics)
{
   uint64_t left = metrics->driver_thread_ns == VPROF_NONE ? 0 : metrics->driver_thread_ns;
   bool saturated = left > metrics->frame_ns / 10 * 9 && left > metrics->gpu_ns;

   path->ns[VPROF_PATH_CPU] += take(&left, take(&path->ns[VPROF_PATH_GPU_QUEUE], left));
   if (saturated)
      path->ns[VPROF_PATH_CPU] += take(&path->ns[VPROF_PATH_GPU], left);
}

/* Divides a part among the limits as the frame's own charges to it are divided. */
static void
spread(uint64_t *shares, uint64_t ns, const uint64_t *charged_ns, uint64_t all_charged_ns,
       enum vprof_limit usual)
{
   for (unsigned i = 0; all_charged_ns && i < VPROF_LIMIT_COUNT; i++) {
      shares[i] += take(&ns, ns == all_charged_ns ? charged_ns[i]
                                                  : vprof_share(ns, charged_ns[i], all_charged_ns));
      take(&all_charged_ns, charged_ns[i]);
   }
   shares[usual] += ns;
}

void
vprof_budget_close(struct vprof_budget *budget, const struct vprof_frame_record *frame,
                   bool host_measured, struct vprof_path *moved, struct vprof_metrics *out)
{
   struct vprof_path charged = {0};

   charge_guest(budget, frame, out);
   for (unsigned i = 0; i < VPROF_LIMIT_COUNT; i++)
      budget->charged_ns[VPROF_PATH_LATENCY][host_measured ? i : VPROF_LIMIT_UNKNOWN] +=
         budget->unexplained_ns[i];
   for (unsigned part = 0; part < VPROF_PATH_PARTS; part++) {
      for (unsigned i = 0; i < VPROF_LIMIT_COUNT; i++)
         charged.ns[part] += budget->charged_ns[part][i];
   }

   struct vprof_path path = charged;
   move(&path, moved);
   blame_driver_thread(&path, out);
   memset(out->shares_ns, 0, sizeof(out->shares_ns));
   for (unsigned part = 0; part < VPROF_PATH_PARTS; part++)
      spread(out->shares_ns, path.ns[part], budget->charged_ns[part], charged.ns[part],
             part == VPROF_PATH_LATENCY && !host_measured ? VPROF_LIMIT_UNKNOWN
                                                          : usual_limits[part]);

   if (!host_measured)
      return;
   out->queue_ns = budget->between.queue_ns;
   out->others_ns = budget->between.others_ns;
   out->fence_ns = budget->between.fence_ns;
   out->fence_poll_ns = budget->between.poll_ns;
   out->late_fences = budget->between.fences;
   out->gpu_queue_ns = path.ns[VPROF_PATH_GPU_QUEUE];
}

void
vprof_budget_explain_sleep(struct vprof_metrics *metrics, const struct vprof_sleep_record *sleep)
{
   uint64_t *shares = metrics->shares_ns, *idle_ns = &shares[VPROF_LIMIT_IDLE];
   uint64_t starved_ns = vprof_share(*idle_ns, sleep->starved_ns, metrics->idle_ns);
   uint64_t thread_ns = vprof_share(*idle_ns, sleep->thread_ns, metrics->idle_ns);

   shares[VPROF_LIMIT_STARVED] += take(idle_ns, starved_ns);
   shares[VPROF_LIMIT_APP] += take(idle_ns, thread_ns);
   if (sleep->paused_ns) {
      uint64_t paused_ns = take(&shares[vprof_metrics_limit(metrics)], sleep->paused_ns);
      *idle_ns += paused_ns;
   }
}

enum vprof_limit
vprof_wait_limit(const struct vprof_wait_record *wait, const struct vprof_overlap *overlap,
                 bool host_measured)
{
   struct vprof_metrics metrics;

   vprof_wait_shares(wait, overlap, host_measured, &metrics);
   return vprof_metrics_limit(&metrics);
}

void
vprof_wait_shares(const struct vprof_wait_record *wait, const struct vprof_overlap *overlap,
                  bool host_measured, struct vprof_metrics *out)
{
   struct vprof_frame_record frame = {.duration_ns = wait->duration_ns};
   struct vprof_budget budget = {0};

   *(wait->cause == VPROF_CAUSE_PRESENT ? &frame.present_ns : &frame.wait_ns) = wait->duration_ns;
   vprof_metrics_reset(out);
   vprof_budget_charge_wait(&budget, wait, overlap);
   vprof_budget_close(&budget, &frame, host_measured, &(struct vprof_path){0}, out);
}
