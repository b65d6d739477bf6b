/* SPDX-License-Identifier: MIT */

/* Starts child processes, and sees that none outlives the command.
 *
 * From vprof_children_begin() on, the signals that would end the command are
 * held back and passed to the program instead. So there is always a chance to
 * keep the capture and clean up.
 */

#ifndef VPROF_CHILDREN_H
#define VPROF_CHILDREN_H

#include <signal.h>
#include <stdint.h>

#include "descendants.h"
#include "util/error.h"

/* A shell's status for a program that a signal ended is this plus the signal. */
#define VPROF_SIGNAL_STATUS 128

void vprof_children_begin(void);
/* The first signal that asked the command to stop, or 0. */
int vprof_children_stop_signal(void);
/* The next such signal, or 0, for a caller that passes them on itself. */
int vprof_children_take_signal(void);

/* Starts a helper in a process group of its own, out of reach of Ctrl-C, with
 * its output in `log`. If `extra_fd` is not -1, it becomes the helper's 3.
 */
GPid vprof_helper_start(char **argv, char **env, const char *log, int extra_fd, GError **error);
/* The same, for one that is killed outright if the command is. */
GPid vprof_vmm_start(char **argv, char **env, const char *log, int extra_fd, GError **error);
bool vprof_helper_has_exited(GPid pid);
/* Ends a helper, and gives what it has forked this long to finish. Returns false if any had to be
 * killed. */
bool vprof_helper_stop(GPid pid, uint64_t grace_ns);
/* The same. `crash` is the status of a fork that died by itself, as from waitpid(), or 0. */
bool vprof_server_stop(GPid pid, uint64_t grace_ns, int *crash);

/* Turns a status from waitpid() into a shell's. */
int vprof_shell_status(int status);

/* The parts of vprof_program_run(), for a caller that has more to wait for. The first returns 0
 * if nothing was started, with the status that a shell would give.
 */
GPid vprof_program_spawn(char **argv, char **env, const char *log, int *status, GError **error);
/* Sleeps until a signal, input on `fd` or the timeout, of which the last two may be -1. Returns
 * true for a signal that asks the command to stop.
 */
bool vprof_children_sleep(int fd, int timeout_ms, siginfo_t *info);
/* `count` says how many such signals there have been. */
void vprof_program_pass_on(GPid pid, const siginfo_t *info, unsigned count);

/* Runs the program to its end, and returns its status as a shell would. If it cannot be
 * started, sets the error and returns 126 or 127. With a log, its output goes there.
 */
int vprof_program_run(char **argv, char **env, const char *log, GError **error);

enum vprof_program_state {
   VPROF_PROGRAM_RUNNING,
   VPROF_PROGRAM_ENDED,
   VPROF_PROGRAM_INTERRUPTED, /* the command has been asked to stop; the program may still run */
};

/* For a program that the caller watches and ends. Its standard output goes to our standard
 * error if it is to be shown, and otherwise nowhere. With a log, all its output goes there.
 */
GPid vprof_program_start(char **argv, char **env, bool show_output, const char *log,
                         GError **error);
/* The status is as from waitpid(), and is set only as the program ends. */
enum vprof_program_state vprof_program_wait(struct vprof_family *family, uint64_t timeout_ns,
                                            int *status);
/* Ends the program and all that it has started, killing what outlasts the grace. */
void vprof_program_stop(const struct vprof_family *family, uint64_t grace_ns);
/* "ended with status 3", or "crashed (Segmentation fault)". */
char *vprof_status_text(int status);

/* The last lines of a helper's log, on one line. Never NULL. */
char *vprof_log_tail(const char *log);

#endif
