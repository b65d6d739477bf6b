/* SPDX-License-Identifier: MIT */

#include "follow.h"

/* Less of a frame than this is not worth reading the others for. */
#define LEAST_PART 20

enum route {
   SAME_THREAD,  /* waits that this context's thread made */
   OTHER_WAITS,  /* waits of another thread */
   OTHER_DRIVER, /* its CPU time in the driver */
   UNAWAITED,    /* work on the host that its own context did not wait for */
   ROUTES,
};

struct others {
   float ns[ROUTES][VPROF_LIMIT_COUNT];
   const struct vprof_recorded_context *chief;
   uint64_t chief_ns;
};

struct other_reader {
   const struct vprof_recorded_context *waiter;
   GArray *frames;
   unsigned index;
   uint64_t ns; /* of the context that is being read, in that frame */
};

unsigned
vprof_frame_index_at(const struct vprof_recorded_context *context, vprof_guest_time time)
{
   unsigned low = 0, high = context->frames->len;

   while (low < high) {
      unsigned middle = low + (high - low) / 2;

      if (g_array_index(context->frames, struct vprof_frame_time, middle).end_ns < time.ns)
         low = middle + 1;
      else
         high = middle;
   }
   return low;
}

static void
add_wait(struct others *others, const struct vprof_call *call, bool same_thread)
{
   struct vprof_metrics wait;

   vprof_wait_shares(&(struct vprof_wait_record){call->wait_ns, call->cause, .round_trip = 1},
                     &call->during_wait, vprof_sees_during_waits(call->context), &wait);
   for (unsigned i = 0; i < VPROF_LIMIT_COUNT; i++)
      others->ns[same_thread ? SAME_THREAD : OTHER_WAITS][i] += (float)wait.shares_ns[i];
   others->ns[UNAWAITED][VPROF_LIMIT_HOST_CPU] -= (float)call->during_wait.cpu_ns;
   others->ns[UNAWAITED][VPROF_LIMIT_GPU] -= (float)call->during_wait.gpu_ns;
}

static void
add_call(void *data, const struct vprof_call *call)
{
   static const enum vprof_limit by_cause[VPROF_CAUSE_COUNT + 1] = {
      VPROF_LIMIT_GUEST_DRIVER, VPROF_LIMIT_UPLOAD,  VPROF_LIMIT_READBACK,
      VPROF_LIMIT_COMPILE,      VPROF_LIMIT_PRESENT, VPROF_LIMIT_GUEST_DRIVER,
   };
   struct other_reader *reader = data;
   unsigned index = vprof_frame_index_at(reader->waiter, call->start);
   bool same_thread = call->thread == reader->waiter->thread;
   uint64_t gpu_ns = call->pass_gpu_ns == VPROF_NONE ? 0 : call->pass_gpu_ns;
   uint64_t cpu_ns = call->host.decode_ns + call->host.gl_driver_ns;

   if (index == reader->frames->len)
      return;

   struct others *others = &g_array_index(reader->frames, struct others, index);
   others->ns[UNAWAITED][VPROF_LIMIT_HOST_CPU] += (float)cpu_ns;
   others->ns[UNAWAITED][VPROF_LIMIT_GPU] += (float)gpu_ns;
   if (!same_thread)
      others->ns[OTHER_DRIVER][by_cause[call->cause]] += (float)call->guest_ns;
   /* On this thread, presenting is in the frame's own shares already. */
   if (call->wait_ns && !(same_thread && call->cause == VPROF_CAUSE_PRESENT))
      add_wait(others, call, same_thread);

   reader->ns = (index == reader->index ? reader->ns : 0) + call->wait_ns + cpu_ns + gpu_ns;
   reader->index = index;
   if (reader->ns > others->chief_ns) {
      others->chief = call->context;
      others->chief_ns = reader->ns;
   }
}

static GArray *
read_others(const struct vprof_recorded_context *waiter)
{
   const GPtrArray *contexts = waiter->profile->contexts;
   GArray *frames = NULL;

   for (unsigned i = 0; i < contexts->len; i++) {
      const struct vprof_recorded_context *other = contexts->pdata[i];

      if (other == waiter || !other->calls || !vprof_is_same_process(other, waiter) ||
          other->last_ns + waiter->framed_ns <= waiter->last_ns ||
          other->first_ns >= waiter->last_ns)
         continue;
      if (!frames)
         frames =
            g_array_set_size(g_array_new(false, true, sizeof(struct others)), waiter->frames->len);
      vprof_walk(other, &(struct vprof_visitor){
                           .call = add_call, .data = &(struct other_reader){waiter, frames, 0, 0}});
   }
   return frames;
}

/* Moves no more than `most_ns` out of a share, to those of the route. Returns how much. */
static uint64_t
recharge(struct vprof_frame *frame, enum vprof_limit from, uint64_t most_ns, const float *route_ns)
{
   double all_ns = 0;
   uint64_t moved_ns = 0;

   most_ns = MIN(most_ns, frame->shares_ns[from]);
   for (unsigned i = 0; i < VPROF_LIMIT_COUNT; i++)
      all_ns += MAX(route_ns[i], 0);
   for (unsigned i = 0; i < VPROF_LIMIT_COUNT; i++) {
      double part_ns = route_ns[i] > 0 ? route_ns[i] * MIN((double)most_ns / all_ns, 1) : 0;
      uint64_t ns = MIN((uint64_t)MIN(part_ns, (double)INT64_MAX), most_ns - moved_ns);

      frame->shares_ns[from] -= ns;
      frame->shares_ns[i] += ns;
      moved_ns += ns;
   }
   return moved_ns;
}

void
vprof_follow_waits(struct vprof_wait_follower *follower, struct vprof_frame *frame)
{
   uint64_t locked_ns = vprof_minus(frame->sleep.locked_ns, frame->sleep.thread_ns);
   uint64_t between_ns = frame->queue_ns == VPROF_NONE
                            ? 0
                            : frame->queue_ns + frame->fence_ns + frame->gpu_queue_ns +
                                 (frame->others_ns == VPROF_NONE ? 0 : frame->others_ns);

   if (!frame->context->guest.present ||
       frame->shares_ns[VPROF_LIMIT_UNKNOWN] + frame->sleep.locked_ns + between_ns <=
          frame->frame_ns / LEAST_PART)
      return;
   if (!follower->ready)
      *follower = (struct vprof_wait_follower){true, read_others(frame->context)};

   unsigned index = vprof_frame_index_at(frame->context, (vprof_guest_time){frame->end_ns});
   if (!follower->frames || index == follower->frames->len)
      return;

   const struct others *others = &g_array_index(follower->frames, struct others, index);
   /* What lies between guest and host is in the share of the call that waited. */
   enum vprof_limit waited = VPROF_LIMIT_SYNC;
   for (enum vprof_limit i = VPROF_LIMIT_UPLOAD; i <= VPROF_LIMIT_PRESENT; i++)
      waited = frame->shares_ns[i] > frame->shares_ns[waited] ? i : waited;

   frame->followed_ns = recharge(frame, waited, between_ns, others->ns[UNAWAITED]);
   frame->followed_ns += recharge(frame, VPROF_LIMIT_UNKNOWN, UINT64_MAX, others->ns[SAME_THREAD]);
   frame->followed_ns += recharge(frame, VPROF_LIMIT_IDLE, locked_ns, others->ns[OTHER_WAITS]);

   /* The load of other threads is only sampled, and is not known at first. */
   bool knows_load = frame->sleep.thread_ns;
   frame->followed_ns +=
      recharge(frame, knows_load ? VPROF_LIMIT_APP : VPROF_LIMIT_IDLE,
               knows_load ? frame->sleep.thread_ns : locked_ns, others->ns[OTHER_DRIVER]);
   frame->followed = others->chief;
}

void
vprof_wait_follower_finish(struct vprof_wait_follower *follower)
{
   if (follower->frames)
      g_array_unref(follower->frames);
}
