/* SPDX-License-Identifier: MIT */

/* usage: sandbox no-perf|strict COMMAND...
 *
 * The first refuses perf events, as Debian's kernel does. The second kills for either way of
 * sampling, as crosvm's policy does.
 */

#include <errno.h>
#include <string.h>

#include "filter.h"

int
main(int argc, char **argv)
{
   if (argc < 3)
      return 2;
   if (!strcmp(argv[1], "no-perf") ? filter_call(SYS_perf_event_open, SECCOMP_RET_ERRNO | EACCES)
                                   : filter_call(SYS_perf_event_open, SECCOMP_RET_KILL_PROCESS) &&
                                        filter_call(SYS_timer_create, SECCOMP_RET_KILL_PROCESS))
      execvp(argv[2], argv + 2);
   return 127;
}
