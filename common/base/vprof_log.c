/* SPDX-License-Identifier: MIT */

#include "vprof_log.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void
vprof_warn(const char *format, ...)
{
   char text[1024];
   va_list args;

   va_start(args, format);
   vsnprintf(text, sizeof(text), format, args);
   va_end(args);

   /* Standard error may be a pipe that nobody reads, and a warning must not kill the program. */
   sigset_t pipe_signal, mask;
   sigemptyset(&pipe_signal);
   sigaddset(&pipe_signal, SIGPIPE);
   pthread_sigmask(SIG_BLOCK, &pipe_signal, &mask);
   if (dprintf(STDERR_FILENO, "virglprof: %s\n", text) < 0 && errno == EPIPE &&
       !sigismember(&mask, SIGPIPE))
      sigtimedwait(&pipe_signal, NULL, &(struct timespec){0});
   pthread_sigmask(SIG_SETMASK, &mask, NULL);
}
