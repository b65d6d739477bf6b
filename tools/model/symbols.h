/* SPDX-License-Identifier: MIT */

/* Turns a call's recorded stack into functions and lines.
 *
 * A stack is text with a line for each frame: offset, build id and path. A frame whose function is
 * not known stays as its module and offset.
 */

#ifndef VPROF_SYMBOLS_H
#define VPROF_SYMBOLS_H

#include "stacks.h"

/* Visits each frame that is worth showing, from the innermost. */
void vprof_stack_each(const char *stack,
                      void (*visit)(void *data, struct vprof_module *module, uint64_t offset),
                      void *data);

/* These take an interned stack or NULL, and return an interned text or NULL. */
const char *vprof_stack_innermost(const char *stack);
/* "inner (a.c:10) < outer (a.c:20) < main (a.c:30)" */
const char *vprof_stack_whole(const char *stack);
/* The module of the innermost frame, if that has no name. */
struct vprof_module *vprof_stack_stripped(const char *stack);

/* A stack for those, from a CPU sample's. A guest's leaves out what is inside GL, as a call's does.
 */
const char *vprof_stack_of(const struct vprof_stack_frame *innermost);

#endif
