/* SPDX-License-Identifier: MIT */

#include "rule.h"

void
vprof_check_vm(struct vprof_check *check)
{
   const struct vprof_recorded_context *context = check->context;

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
