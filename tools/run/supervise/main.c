/* SPDX-License-Identifier: MIT */

/* usage: supervise FOLDER quiet|verbose COMMAND...
 *
 * The part of `run` that must be beside the program, for when that is in the throwaway VM.
 */

#include "run/system/children.h"
#include "supervise.h"

int
main(int argc, char **argv)
{
   g_autoptr(GError) error = NULL;
   g_auto(GStrv) env = g_get_environ();

   if (argc < 4)
      return VPROF_EXIT_RUN_FAILED;

   vprof_children_begin();
   int status = vprof_supervise(
      &(struct vprof_supervision){argv + 3, env, argv[1], !strcmp(argv[2], "quiet"), true}, &error);
   if (error)
      vprof_say("%s", error->message);
   return status;
}
