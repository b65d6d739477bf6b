/* SPDX-License-Identifier: MIT */

#include "rest.h"

#include "common/base/vprof_clock.h"

const struct vprof_rest_words vprof_rest_words[VPROF_REST_PARTS] = {
   [VPROF_REST_OUTSIDE] = {"(outside the driver)", "the program, and Mesa's GL front end"},
   [VPROF_REST_PRESENTING] = {"(presenting)", "in swaps, and in the window system"},
   [VPROF_REST_OTHER_CALLS] = {"(other calls)", NULL},
   [VPROF_REST_BUSY_HOST] = {"(host or GPU busy)", "the table by function says which calls waited"},
   [VPROF_REST_PASSES] = {"(whole passes)", "the table by pass says which"},
   [VPROF_REST_BETWEEN_CALLS] = {"(between calls)", "swaps, and whatever else was not timed"},
};

static uint64_t
left_of(uint64_t whole_ns, uint64_t taken_ns)
{
   return whole_ns == VPROF_NONE ? VPROF_NONE : vprof_minus(whole_ns, taken_ns);
}

void
vprof_rest_add_call(struct vprof_rest *rest, const struct vprof_call *call, bool has_row,
                    bool of_pass)
{
   const struct vprof_overlap *during = &call->during_wait;
   bool presents = call->cause == VPROF_CAUSE_PRESENT;

   rest->blocked_ns += presents ? 0 : call->blocked_ns;
   if (has_row) {
      rest->row_guest_ns[presents] += vprof_value_or_0(call->guest_ns);
      rest->row_wait_ns[presents] +=
         vprof_value_or_0(call->wait_ns) + (of_pass ? 0 : call->blocked_ns);
      rest->row_host_ns += vprof_value_or_0(call->host_ns);
      rest->row_gpu_ns += vprof_value_or_0(of_pass ? call->pass_gpu_ns : call->gpu_ns);
   } else {
      rest->busy_wait_ns[presents] +=
         during->cpu_ns + during->compile_ns + during->upload_ns + during->gpu_ns;
      rest->present_host_ns += presents ? vprof_value_or_0(call->host_ns) : 0;
      rest->other_gpu_ns += vprof_value_or_0(call->gpu_ns);
   }
}

static void
split_guest(const struct vprof_rest *rest, const struct vprof_frame *frame,
            struct vprof_costs parts[VPROF_REST_PARTS])
{
   struct vprof_costs whole = vprof_costs_of_frame(frame);
   uint64_t driver_ns = vprof_minus(frame->driver_ns, rest->blocked_ns);
   uint64_t wait_ns = frame->wait_ns + frame->driver_ns - driver_ns;
   uint64_t *presenting = parts[VPROF_REST_PRESENTING].ns;
   uint64_t *other = parts[VPROF_REST_OTHER_CALLS].ns;

   parts[VPROF_REST_OUTSIDE].ns[VPROF_COST_GUEST] = frame->app_ns;
   parts[VPROF_REST_OUTSIDE].ns[VPROF_COST_IDLE] = frame->idle_ns;
   presenting[VPROF_COST_GUEST] =
      left_of(whole.ns[VPROF_COST_GUEST], frame->app_ns + driver_ns + rest->row_guest_ns[true]);
   presenting[VPROF_COST_WAIT] = left_of(
      whole.ns[VPROF_COST_WAIT], wait_ns + rest->row_wait_ns[true] + rest->busy_wait_ns[true]);
   other[VPROF_COST_GUEST] = left_of(driver_ns, rest->row_guest_ns[false]);
   other[VPROF_COST_WAIT] = left_of(wait_ns, rest->row_wait_ns[false] + rest->busy_wait_ns[false]);
   parts[VPROF_REST_BUSY_HOST].ns[VPROF_COST_WAIT] =
      rest->busy_wait_ns[false] + rest->busy_wait_ns[true];
}

void
vprof_rest_end_frame(struct vprof_rest *rest, const struct vprof_frame *frame,
                     struct vprof_costs parts[VPROF_REST_PARTS])
{
   uint64_t *other = parts[VPROF_REST_OTHER_CALLS].ns;

   for (enum vprof_rest_part part = 0; part < VPROF_REST_PARTS; part++)
      parts[part] = vprof_costs_none();

   if (frame->context->guest.present) {
      split_guest(rest, frame, parts);
   } else {
      other[VPROF_COST_GUEST] = left_of(frame->guest_ns, rest->row_guest_ns[false]);
      parts[VPROF_REST_BETWEEN_CALLS].ns[VPROF_COST_UNTIMED] = left_of(
         frame->frame_ns, vprof_value_or_0(frame->guest_ns) + vprof_value_or_0(frame->host_ns));
   }
   if (frame->host_ns != VPROF_NONE) {
      parts[VPROF_REST_PRESENTING].ns[VPROF_COST_HOST] = rest->present_host_ns;
      other[VPROF_COST_HOST] = left_of(frame->host_ns, rest->row_host_ns + rest->present_host_ns);
   }
   if (frame->gpu_ns != VPROF_NONE) {
      other[VPROF_COST_GPU] = rest->other_gpu_ns;
      parts[VPROF_REST_PASSES].ns[VPROF_COST_GPU] =
         left_of(frame->gpu_ns, rest->row_gpu_ns + rest->other_gpu_ns);
   }
   *rest = (struct vprof_rest){0};
}
