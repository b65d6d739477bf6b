/* SPDX-License-Identifier: MIT */

/* Starts child processes, and sees that none outlives the command.
 *
 * From vprof_children_begin() on, the signals that would end the command are
 * held back and passed to the program instead. So there is always a chance to
 * keep the capture and clean up.
 */

#ifndef VPROF_CHILDREN_H
#define VPROF_CHILDREN_H

#include <stdint.h>

#include "error.h"

void vprof_children_begin(void);

/* Starts a helper in a process group of its own, out of reach of Ctrl-C, with
 * its output in `log`. If `extra_fd` is not -1, it becomes the helper's 3.
 */
GPid vprof_helper_start(char **argv, char **env, const char *log, int extra_fd, GError **error);
bool vprof_helper_has_exited(GPid pid);
/* Ends a helper, and gives what it has forked this long to finish. Returns false if any had to be
 * killed. */
bool vprof_helper_stop(GPid pid, uint64_t grace_ns);

/* Runs the program to its end, and returns its status as a shell would. If it cannot be
 * started, sets the error and returns 126 or 127. With a log, its output goes there.
 */
int vprof_program_run(char **argv, char **env, const char *log, GError **error);

/* The last lines of a helper's log, on one line. Never NULL. */
char *vprof_log_tail(const char *log);

#endif
