/* SPDX-License-Identifier: MIT */

#include "rule.h"

void
vprof_check_software_host(struct vprof_check *check)
{
   if (check->summary->limit == VPROF_LIMIT_HOST_CPU &&
       vprof_side_number(&check->context->host, "software") == 1)
      vprof_found(
         check,
         "A software renderer does vertex work inside the draw call, so that counts here too.",
         "'virglprof diagnose' tells them apart.");
}
