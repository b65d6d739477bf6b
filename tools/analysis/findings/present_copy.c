/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_present_copy = {
   .why = "vtest has no way to share an image with the window system. For each frame the guest "
          "waits for the host, fetches the pixels, and sends them to the X server. A guest with"
          " a virtio-gpu device does none of that.",
   .fix = "Use a smaller window, or run in a VM: QEMU's -device virtio-vga-gl -display "
          "gtk,gl=on, or crosvm's --gpu backend=virglrenderer.",
};

void
vprof_check_present_copy(struct vprof_check *check)
{
   const struct vprof_summary *summary = check->summary;
   const struct vprof_recorded_context *context = check->context;

   if (vprof_has_transport(context, "vtest") ||
       (vprof_is_host_only(context) && vprof_is_over_vtest(context)))
      vprof_found_cost(
         check,
         summary->limit == VPROF_LIMIT_CAPPED
            ? 0
            : summary->counted.total.shares_ns[VPROF_LIMIT_PRESENT],
         "vtest copies each frame back to show it, which a virtio-gpu guest does not.", NULL);
}
