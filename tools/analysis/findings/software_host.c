/* SPDX-License-Identifier: MIT */

#include "rule.h"

void
vprof_check_software_host(struct vprof_check *check)
{
   if (!check->summary->frames_timed || vprof_side_number(&check->context->host, "software") != 1)
      return;

   struct vprof_finding *finding = vprof_found(check, NULL, NULL);
   finding->remark = "The host renders in software.";
   if (check->summary->limit == VPROF_LIMIT_HOST_CPU) {
      finding->evidence =
         "A software renderer does vertex work inside the draw call, so that counts here too.";
      finding->fix = "'virglprof diagnose' tells them apart.";
   }
}
