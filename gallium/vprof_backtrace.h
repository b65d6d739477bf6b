/* SPDX-License-Identifier: MIT */

/* Looks at the calling thread's stack, chiefly to record where a stall happened. */

#ifndef VPROF_BACKTRACE_H
#define VPROF_BACKTRACE_H

#include <stdbool.h>

struct vprof_context;

/* Each distinct stack is written out once, as modules and offsets. Turning
 * those into functions and lines is left to the report.
 */
void vprof_backtrace_note(struct vprof_context *ctx);

bool vprof_backtrace_in_signal_handler(void);

#endif
