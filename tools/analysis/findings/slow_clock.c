/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_slow_clock = {
   .why = "With a clock source such as hpet or acpi_pm, each reading of the time is a system "
          "call, and in a guest an exit to the VMM. Programs, Mesa and virglprof all read it "
          "often.",
   .fix = "Have /sys/devices/system/clocksource/clocksource0/current_clocksource say tsc or "
          "kvm-clock. QEMU: -accel kvm -cpu host,+invtsc. libvirt: <cpu "
          "mode='host-passthrough'/>, and <timer name='kvmclock' present='yes'/> in <clock>. "
          "Take any clocksource= off the kernel's command line.",
};

void
vprof_check_slow_clock(struct vprof_check *check)
{
   uint64_t guest_ns = vprof_slow_clock_ns(&check->context->guest),
            host_ns = vprof_slow_clock_ns(&check->context->host);

   if (guest_ns || host_ns)
      vprof_found(check,
                  vprof_sentence("Reading the %s's clock takes %s.", guest_ns ? "guest" : "host",
                                 vprof_text_duration(guest_ns ? guest_ns : host_ns).text),
                  NULL);
}
