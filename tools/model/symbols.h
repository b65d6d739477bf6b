/* SPDX-License-Identifier: MIT */

/* Turns a recorded stack into functions and lines.
 *
 * A stack is text with a line for each frame: offset, build id and path. The
 * file is used only if it is there and is the same build; otherwise the frame
 * stays as its module and offset.
 */

#ifndef VPROF_SYMBOLS_H
#define VPROF_SYMBOLS_H

/* Both take an interned stack or NULL, and return an interned text or NULL. */
const char *vprof_stack_innermost(const char *stack);
/* "inner (a.c:10) < outer (a.c:20) < main (a.c:30)" */
const char *vprof_stack_whole(const char *stack);

#endif
