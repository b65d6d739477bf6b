/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_no_blob = {
   .why = "Without blob resources in memory that the host shares, the guest has no persistent "
          "maps. That holds it at GL 4.3, and makes each of Mesa's own uploads a transfer. "
          "virglrenderer offers them only on Mesa's drivers, and a few others.",
   .fix = "QEMU 9.2 or later: -device virtio-vga-gl,blob=on,hostmem=4G -object "
          "memory-backend-memfd,id=ram,size=RAM -machine memory-backend=ram. libvirt: <model "
          "type='virtio' blob='on'/>, <source type='memfd'/> in <memoryBacking>, and hostmem "
          "through <qemu:override>. The guest needs Linux 5.11.",
};

void
vprof_check_no_blob(struct vprof_check *check)
{
   const struct vprof_side *guest = &check->context->guest;
   uint64_t flags = vprof_side_number(guest, "virgl_debug");

   if (check->context->has_device && !vprof_side_number(guest, "persistent_maps") &&
       !(flags & 1u << VPROF_DEBUG_NO_COHERENT))
      vprof_found(check, "The guest has no GL_ARB_buffer_storage.", NULL);
}
