/* SPDX-License-Identifier: MIT */

/* Starts child processes, and sees that none outlives the command.
 *
 * From vprof_children_begin() on, the signals that would end the command are
 * held back and passed to the program instead. So there is always a chance to
 * keep the capture and clean up.
 */

#ifndef VPROF_CHILDREN_H
#define VPROF_CHILDREN_H

#include "processes.h"
#include "util/error.h"
#include "util/text.h"

void vprof_children_begin(void);
/* The first signal that asked the command to stop, or 0. */
int vprof_children_stop_signal(void);
/* Sleeps until a signal, input on `fd` or the timeout, of which the last two may be -1. Returns a
 * signal that asks the command to stop, or 0. That is passed on to the program, unless it is 0.
 */
int vprof_children_sleep(GPid program, int fd, int timeout_ms);
/* How many signals that has returned. */
unsigned vprof_children_stops(void);

enum vprof_child_role {
   /* It shares our input and our process group. Unless it has a log, its standard output... */
   VPROF_CHILD_PROGRAM,  /* is ours */
   VPROF_CHILD_SUBJECT,  /* goes to our standard error */
   VPROF_CHILD_REPLAYER, /* goes nowhere */
   /* It has a process group of its own, out of reach of Ctrl-C. */
   VPROF_CHILD_HELPER,
   VPROF_CHILD_VMM, /* and is killed outright if the command is */
};

struct vprof_child {
   char **argv, **env;
   enum vprof_child_role role;
   const char *log; /* for all of its output, or NULL */
   int extra_fd;    /* becomes its 3, unless it is 0 */
};

/* Returns 0 on failure. */
GPid vprof_child_start(struct vprof_child child, GError **error);
/* The same, but starts nothing once the command has been asked to stop. On 0 it sets the status
 * that a shell would give.
 */
GPid vprof_program_start(struct vprof_child child, int *status, GError **error);
/* Runs the program to its end, and returns its status as a shell would. */
int vprof_program_run(struct vprof_child child, GError **error);
/* Ends the program and all that it has started, killing what outlasts the grace. */
void vprof_family_stop(const struct vprof_family *family, uint64_t grace_ns);

bool vprof_helper_has_exited(GPid pid);
/* Ends a helper, and gives what it has forked this long to finish. Returns false if any had to be
 * killed. `crash`, which may be NULL, gets the wait status of a fork that died by itself.
 */
bool vprof_helper_stop(GPid pid, uint64_t grace_ns, int *crash);

/* "SIGSEGV". */
struct vprof_short_text vprof_signal_name(int number);
/* "exited with status 3", or "died of SIGSEGV". */
struct vprof_short_text vprof_wait_status_text(int status);
/* The last lines of a helper's log, on one line. Never NULL. */
char *vprof_log_tail(const char *log);
/* Fails with what happened to a helper, and those lines. */
bool vprof_helper_fail(GError **error, const char *what, const char *log);

#endif
