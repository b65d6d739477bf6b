/* SPDX-License-Identifier: MIT */

/* The hooks under the virgl driver, where a call really waits for the host. */

#include "vprof_screen.h"

#include "vprof_context.h"

/* Anything quicker was answered without leaving the process. */
#define MIN_WAIT_NS (2 * VPROF_US)

/* DRM and vtest. Each is known by its destroy, which is not hooked. */
static struct virgl_winsys kinds[2];

const struct virgl_winsys *
vprof_winsys_real(const struct virgl_winsys *winsys)
{
   return &kinds[kinds[0].destroy != winsys->destroy];
}

static struct vprof_host_channel *
channel_of(struct vprof_tracer *tracer)
{
   return &container_of(tracer, struct vprof_context, tracer)->attachment.channel;
}

struct winsys_wait {
   struct vprof_tracer *tracer; /* NULL outside a timed call */
   enum vprof_request request;
   vprof_guest_time start;
   struct vprof_cpu_mark mark;
};

static struct winsys_wait
begin_wait(enum vprof_request request)
{
   struct winsys_wait wait = {.tracer = vprof_thread.active, .request = request};

   if (wait.tracer) {
      wait.start = vprof_thread_now(wait.tracer->thread);
      wait.tracer->call.requests |= 1u << request;
   }
   return wait;
}

static void
end_wait(const struct winsys_wait *wait)
{
   if (!wait->tracer)
      return;

   vprof_guest_time now = vprof_thread_now(wait->tracer->thread);
   if (now.ns - wait->start.ns >= MIN_WAIT_NS)
      vprof_call_waited(wait->tracer, wait->start, now, true, wait->request);
}

/* For what does work of its own and may also block: only the time off the CPU is a wait. */
static struct winsys_wait
begin_blocking(enum vprof_request request)
{
   struct winsys_wait wait = begin_wait(request);

   if (wait.tracer)
      vprof_cpu_mark_advance(&wait.mark, wait.start.ns);
   return wait;
}

enum answer {
   NO_ANSWER,
   ANSWER_IF_BLOCKED,
   ANSWER
};

/* vtest answers each new resource with its memory. A server on another core can do so before the
 * guest has gone to sleep, and that is a round trip all the same.
 */
static enum answer
answer_to_create(const struct virgl_winsys *winsys, uint32_t size)
{
   return !winsys->get_fd && size ? ANSWER : ANSWER_IF_BLOCKED;
}

static void
end_blocking(struct winsys_wait *wait, vprof_guest_time now, uint64_t stalled_ns,
             enum answer answer)
{
   uint64_t blocked_ns = vprof_max(vprof_cpu_mark_advance(&wait->mark, now.ns), stalled_ns);

   if (blocked_ns >= MIN_WAIT_NS || answer == ANSWER)
      vprof_call_waited(wait->tracer, (vprof_guest_time){now.ns - blocked_ns}, now,
                        answer != NO_ANSWER, wait->request);
}

static void
before_untagged_transfer(void)
{
   if (vprof_thread.active)
      vprof_host_channel_claim_context(channel_of(vprof_thread.active));
}

static enum vprof_reason
submit_reason(const struct vprof_tracer *tracer)
{
   const struct vprof_scope *innermost = tracer->thread->scope;
   const struct vprof_current_call *call = &tracer->call;

   if (innermost && innermost->activity == VPROF_ACTIVITY_FULL_BUFFER)
      return VPROF_REASON_FULL;

   switch (vprof_call_activity(call)) {
   case VPROF_ACTIVITY_SWAP:
      return VPROF_REASON_SWAP;
   case VPROF_ACTIVITY_FLUSH:
      return VPROF_REASON_FLUSH;
   case VPROF_ACTIVITY_FINISH:
      return VPROF_REASON_FINISH;
   default:
      break;
   }

   switch (call->cause) {
   case VPROF_CAUSE_UPLOAD:
      return VPROF_REASON_UPLOAD;
   case VPROF_CAUSE_READBACK:
      return VPROF_REASON_READBACK;
   case VPROF_CAUSE_COMPILE:
      return VPROF_REASON_SHADER;
   default:
      return call->reason;
   }
}

static int
hook_submit_cmd(struct virgl_winsys *winsys, struct virgl_cmd_buf *buffer,
                struct pipe_fence_handle **fence)
{
   struct vprof_tracer *tracer = vprof_thread.active;

   if (!tracer)
      return vprof_winsys_real(winsys)->submit_cmd(winsys, buffer, fence);

   /* The other buffer holds transfers that no longer fit in front of the commands. */
   bool commands = &buffer->cdw == tracer->tagger.dwords;
   if (!commands)
      before_untagged_transfer();
   else if (tracer->gpu_timer)
      vprof_gpu_timer_submit(tracer->gpu_timer);

   struct winsys_wait wait = begin_blocking(VPROF_REQUEST_SUBMIT);
   unsigned dwords = buffer->cdw;
   int result = vprof_winsys_real(winsys)->submit_cmd(winsys, buffer, fence);

   uint64_t waited_before_ns = tracer->call.wait_ns;
   vprof_guest_time now = vprof_thread_now(tracer->thread);
   /* Without fences of its own, a winsys creates a resource to stand for one. */
   end_blocking(&wait, now,
                vprof_host_channel_stalled_ns(channel_of(tracer), now.ns - wait.start.ns, dwords),
                fence && !winsys->supports_fences ? answer_to_create(winsys, dwords) : NO_ANSWER);

   tracer->call.submitted = true;
   vprof_tracer_stream(tracer)->position =
      vprof_position(tracer->tagger.submit, commands ? VPROF_OFFSET_END : VPROF_OFFSET_HEAD);
   vprof_put_submit(
      vprof_tracer_stream(tracer), wait.start,
      (struct vprof_submit_record){now.ns - wait.start.ns, dwords,
                                   commands ? submit_reason(tracer) : VPROF_REASON_TRANSFERS,
                                   tracer->call.wait_ns - waited_before_ns});
   return result;
}

static struct virgl_hw_res *
hook_resource_create(struct virgl_winsys *winsys, enum pipe_texture_target target,
                     const void *front, uint32_t format, uint32_t bind, uint32_t width,
                     uint32_t height, uint32_t depth, uint32_t layers, uint32_t last_level,
                     uint32_t samples, uint32_t flags, uint32_t size)
{
   struct winsys_wait wait = begin_blocking(VPROF_REQUEST_CREATE);
   struct virgl_hw_res *resource =
      vprof_winsys_real(winsys)->resource_create(winsys, target, front, format, bind, width, height,
                                                 depth, layers, last_level, samples, flags, size);

   if (wait.tracer)
      end_blocking(&wait, vprof_thread_now(wait.tracer->thread), 0, answer_to_create(winsys, size));
   return resource;
}

static void
hook_resource_wait(struct virgl_winsys *winsys, struct virgl_hw_res *resource)
{
   struct winsys_wait wait = begin_wait(VPROF_REQUEST_WAIT);

   vprof_winsys_real(winsys)->resource_wait(winsys, resource);
   end_wait(&wait);
}

static bool
hook_resource_is_busy(struct virgl_winsys *winsys, struct virgl_hw_res *resource)
{
   struct winsys_wait wait = begin_wait(VPROF_REQUEST_IS_BUSY);
   bool busy = vprof_winsys_real(winsys)->resource_is_busy(winsys, resource);

   end_wait(&wait);
   return busy;
}

static bool
hook_fence_wait(struct virgl_winsys *winsys, struct pipe_fence_handle *fence, uint64_t timeout)
{
   struct winsys_wait wait = begin_wait(VPROF_REQUEST_FENCE);
   bool signalled = vprof_winsys_real(winsys)->fence_wait(winsys, fence, timeout);

   end_wait(&wait);
   return signalled;
}

static int
hook_transfer_get(struct virgl_winsys *winsys, struct virgl_hw_res *resource,
                  const struct pipe_box *box, uint32_t stride, uint32_t layer_stride,
                  uint32_t offset, uint32_t level)
{
   before_untagged_transfer();

   struct winsys_wait wait = begin_wait(VPROF_REQUEST_FETCH);
   int result = vprof_winsys_real(winsys)->transfer_get(winsys, resource, box, stride, layer_stride,
                                                        offset, level);

   end_wait(&wait);
   return result;
}

static void
hook_flush_frontbuffer(struct virgl_winsys *winsys, struct virgl_cmd_buf *buffer,
                       struct virgl_hw_res *resource, unsigned level, unsigned layer,
                       void *drawable, struct pipe_box *box)
{
   before_untagged_transfer();

   struct winsys_wait wait = begin_blocking(VPROF_REQUEST_PRESENT);
   vprof_winsys_real(winsys)->flush_frontbuffer(winsys, buffer, resource, level, layer, drawable,
                                                box);
   if (!wait.tracer)
      return;

   /* Here the wait comes first: for the image, which is then copied to the window. */
   uint64_t blocked_ns =
      vprof_cpu_mark_advance(&wait.mark, vprof_thread_now(wait.tracer->thread).ns);
   if (blocked_ns >= MIN_WAIT_NS)
      vprof_call_waited(wait.tracer, wait.start, (vprof_guest_time){wait.start.ns + blocked_ns},
                        true, wait.request);
}

bool
vprof_winsys_wrap(struct virgl_winsys *winsys)
{
   struct virgl_winsys *real = &kinds[kinds[0].destroy && kinds[0].destroy != winsys->destroy];

   if (!real->destroy)
      *real = *winsys;
   if (real->destroy != winsys->destroy)
      return false;

#define HOOK(function) winsys->function = winsys->function ? hook_##function : NULL
   HOOK(submit_cmd);
   HOOK(resource_create);
   HOOK(resource_wait);
   HOOK(resource_is_busy);
   HOOK(fence_wait);
   HOOK(transfer_get);
   HOOK(flush_frontbuffer);
   return true;
}
