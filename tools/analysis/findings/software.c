/* SPDX-License-Identifier: MIT */

#include "rule.h"

void
vprof_check_software(struct vprof_check *check)
{
   if (check->summary->frames_timed && vprof_side_number(&check->context->host, "software") == 1)
      vprof_found(check, NULL, NULL)->remark = "The host renders in software.";
}
