/* SPDX-License-Identifier: MIT */

/* Records where in the program a stall happened. */

#ifndef VPROF_BACKTRACE_H
#define VPROF_BACKTRACE_H

struct vprof_context;

/* Each distinct stack is written out once, as modules and offsets. Turning
 * those into functions and lines is left to the report.
 */
void vprof_backtrace_note(struct vprof_context *ctx);

#endif
