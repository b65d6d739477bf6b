/* SPDX-License-Identifier: MIT */

#include "rule.h"

void
vprof_check_software(struct vprof_check *check)
{
   const struct vprof_recorded_context *context = check->context;
   bool seems_so = vprof_context_infers_host(context) && context->method == VPROF_METHOD_ISSUES;

   if (check->summary->frames_timed &&
       (seems_so || vprof_side_number(&context->host, "software") == 1))
      vprof_found(check, NULL, NULL)->remark = "The host renders in software.";
}
