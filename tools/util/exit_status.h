/* SPDX-License-Identifier: MIT */

/* The statuses that the command exits with, and that it reads from its children. */

#ifndef VPROF_EXIT_STATUS_H
#define VPROF_EXIT_STATUS_H

#include <signal.h>
#include <sys/wait.h>

enum vprof_exit {
   VPROF_EXIT_SUCCESS = 0,
   VPROF_EXIT_FAILURE = 1,
   VPROF_EXIT_USAGE = 2,
   VPROF_EXIT_REGRESSION = 3,
   /* `run` leaves the low numbers to the program, as env does. */
   VPROF_EXIT_RUN_FAILED = 125,
   VPROF_EXIT_CANNOT_EXECUTE = 126,
   VPROF_EXIT_NOT_FOUND = 127,
   VPROF_EXIT_SIGNAL = 128, /* plus the signal */
};

/* Turns a status from waitpid() into a shell's. */
static inline int
vprof_shell_status(int status)
{
   return WIFSIGNALED(status) ? VPROF_EXIT_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}

/* The reverse. */
static inline int
vprof_wait_status(int shell_status)
{
   int number = shell_status - VPROF_EXIT_SIGNAL;

   return number > 0 && number < NSIG ? W_EXITCODE(0, number) : W_EXITCODE(shell_status, 0);
}

#endif
