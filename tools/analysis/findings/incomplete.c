/* SPDX-License-Identifier: MIT */

#include "rule.h"

/* Only the source knows what it lacks, so it has the words. */
static void
repeat(struct vprof_check *check, const GPtrArray *sentences)
{
   for (unsigned i = 0; i < sentences->len; i++)
      vprof_found(check, vprof_sentence("%s", (const char *)sentences->pdata[i]), NULL);
}

void
vprof_check_incomplete(struct vprof_check *check)
{
   repeat(check, check->context->notes);
   repeat(check, check->context->losses);
}
