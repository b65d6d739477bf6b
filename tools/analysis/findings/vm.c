/* SPDX-License-Identifier: MIT */

#include "common/base/vprof_clock.h"
#include "rule.h"

/* A shorter run may have lost all that while it was starting. */
#define LEAST_STEAL_NS    (1 * VPROF_S)
#define LEAST_STEAL_SHARE 0.2

static void
check_steal(struct vprof_check *check)
{
   uint64_t steal_ns = vprof_value_or_0(vprof_side_number(&check->context->launch, "steal_ns"));
   uint64_t machine_ns = vprof_side_number(&check->context->launch, "machine_ns");
   double share = (double)steal_ns / (double)MAX(machine_ns, steal_ns);

   if (steal_ns >= LEAST_STEAL_NS && share >= LEAST_STEAL_SHARE)
      vprof_found(check,
                  vprof_sentence("The hypervisor kept %.0f%% of the CPUs' time from this VM (steal "
                                 "time), so the limit, hitches and gains may be wrong.",
                                 100 * share),
                  "Record again when its host is less busy.");
}

void
vprof_check_vm(struct vprof_check *check)
{
   const struct vprof_recorded_context *context = check->context;

   check_steal(check);
   if (context->guest.present && vprof_side_number(&context->host, "shows_others") == 0)
      vprof_found(
         check,
         "The host does not tell how long other contexts held it up, so that is part of queueing.",
         "Add others to its VIRGLPROF_HOST_ALLOW.");
   if (vprof_side_info(&context->guest, "emulated"))
      vprof_found(
         check, "The guest's CPU is emulated, so its own times are several times too long.", NULL);
   if (context->pauses)
      vprof_found(check,
                  vprof_sentence("The guest's clock lost %s in %s, as when a VM is paused. Each "
                                 "stretch was aligned by itself.",
                                 vprof_text_duration(context->paused_ns).text,
                                 vprof_text_counted(context->pauses, "jump").text),
                  NULL);
}
