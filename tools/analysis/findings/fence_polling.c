/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_fence_polling = {
   .why = "A VMM that looks for finished fences on a timer wakes the guest up to a period late:"
          " 10 ms in older versions of QEMU, and 1 ms in newer ones. It does not look at all "
          "while its viewer waits for vsync.",
   .fix = "Use a QEMU that signals fences as they finish: one newer than 10.0, built with "
          "virglrenderer 1.1.2 or later, on an EGL display (-display egl-headless, or gtk,gl=on"
          " under Wayland). crosvm does so already. Unset VIRGL_DISABLE_MT. Until then, have "
          "the program wait less often.",
};

void
vprof_check_fence_polling(struct vprof_check *check)
{
   const struct vprof_metrics *waits = &check->summary->counted.total;
   uint64_t late_ns = vprof_value_mean(waits->fence_poll_ns, waits->late_fences);
   bool through_vmm = check->context->has_device ||
                      (!check->context->guest.present && !vprof_is_over_vtest(check->context));

   if (through_vmm && check->context->has_retires && late_ns != VPROF_NONE &&
       late_ns >= VPROF_SLOW_FENCE_NS)
      vprof_found_cost(
         check, check->summary->limit == VPROF_LIMIT_CAPPED ? 0 : waits->fence_poll_ns,
         vprof_sentence(
            "It is the VMM, not your draws: it finds a fence signalled %s after the work is done.",
            vprof_text_duration(late_ns).text),
         NULL);
}
