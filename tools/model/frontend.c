/* SPDX-License-Identifier: MIT */

#include "frontend.h"

#define ENOUGH_SAMPLES 4
#define RECENT_SAMPLES 24

void
vprof_frontend_add(struct vprof_sampled_stretch *stretch, const struct vprof_cpu_sample *sample,
                   bool in_copy)
{
   const struct vprof_stack_frame *stack = sample->stack;
   const struct vprof_stack_frame *user =
      stack->caller && stack->symbol.role == VPROF_MODULE_NO_FILE ? stack->caller : stack;
   struct vprof_sampled_parts *parts = &stretch->frame;
   double ns = (double)sample->cpu_ns;

   if (stack->layer == VPROF_LAYER_KERNEL || vprof_stack_is_in_swap(stack))
      return;
   parts->samples++;
   parts->all_ns += ns;
   if (stack->layer == VPROF_LAYER_FRONTEND && !(in_copy && user->owner != user))
      parts->frontend_ns += ns;
   else if (stack->layer == VPROF_LAYER_GUEST_DRIVER)
      parts->driver_ns += ns;
}

/* Returns the samples that the frame goes by. */
static struct vprof_sampled_parts
end_stretch(struct vprof_sampled_stretch *stretch)
{
   struct vprof_sampled_parts own = stretch->frame, *recent = &stretch->recent;
   double kept = 1 - own.samples / RECENT_SAMPLES;

   stretch->frame = (struct vprof_sampled_parts){0};
   if (own.samples >= ENOUGH_SAMPLES)
      return own;
   *recent = (struct vprof_sampled_parts){
      recent->samples * kept + own.samples, recent->all_ns * kept + own.all_ns,
      recent->frontend_ns * kept + own.frontend_ns, recent->driver_ns * kept + own.driver_ns};
   return *recent;
}

static uint64_t
part_of(uint64_t ns, double part_ns, double all_ns)
{
   return vprof_share(ns, (uint64_t)part_ns, (uint64_t)all_ns);
}

static void
move_share(struct vprof_frame *frame, enum vprof_limit from, enum vprof_limit to, uint64_t ns)
{
   ns = MIN(ns, frame->shares_ns[from]);
   frame->shares_ns[from] -= ns;
   frame->shares_ns[to] += ns;
}

static void
move_conversion(struct vprof_frame *frame, enum vprof_limit from, uint64_t ns)
{
   ns = MIN(ns, frame->driver_ns);
   frame->driver_ns -= ns;
   frame->app_ns += ns;
   frame->frontend_ns += ns;
   move_share(frame, from, VPROF_LIMIT_FRONTEND, ns);
}

void
vprof_frontend_end_frame(struct vprof_frontend_split *split, struct vprof_frame *frame)
{
   struct vprof_sampled_parts app = end_stretch(&split->app), copy = end_stretch(&split->copying);
   uint64_t share_ns = frame->shares_ns[VPROF_LIMIT_APP];

   if (frame->sampled[VPROF_CPU_GUEST]) {
      frame->frontend_ns = part_of(frame->app_ns, app.frontend_ns, app.all_ns);
      move_share(frame, VPROF_LIMIT_APP, VPROF_LIMIT_FRONTEND,
                 part_of(share_ns, app.frontend_ns, app.all_ns));
      /* Calls that only set state are not timed. */
      move_share(frame, VPROF_LIMIT_APP, VPROF_LIMIT_GUEST_DRIVER,
                 part_of(share_ns, app.driver_ns, app.all_ns));
      move_conversion(
         frame, VPROF_LIMIT_UPLOAD,
         part_of(split->copying_ns[VPROF_CAUSE_UPLOAD], copy.frontend_ns, copy.all_ns));
      move_conversion(
         frame, VPROF_LIMIT_READBACK,
         part_of(split->copying_ns[VPROF_CAUSE_READBACK], copy.frontend_ns, copy.all_ns));
   }
   memset(split->copying_ns, 0, sizeof(split->copying_ns));
}
