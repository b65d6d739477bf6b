/* SPDX-License-Identifier: MIT */

#include "rule.h"

void
vprof_check_runs_ahead(struct vprof_check *check)
{
   if (!check->summary->runs_ahead)
      return;

   struct vprof_finding *finding =
      vprof_found(check, NULL,
                  "'virglprof diagnose' makes each frame wait, and names the stage. So does a "
                  "glFinish at the end of each.");
   finding->headline = "The limit is not known: the program never waits for its frames and runs "
                       "ahead of the host, so their times are only those of issuing them.";
}
