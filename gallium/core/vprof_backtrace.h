/* SPDX-License-Identifier: MIT */

/* Looks at the calling thread's stack, chiefly to record where a stall happened. */

#ifndef VPROF_BACKTRACE_H
#define VPROF_BACKTRACE_H

#include "vprof_strings.h"

#define VPROF_MAX_DEPTH     32
#define VPROF_RECENT_STACKS 4

struct vprof_stack {
   const void *top; /* or NULL if it cannot be recognised */
   unsigned depth;
   uintptr_t addresses[VPROF_MAX_DEPTH];
   const uintptr_t *places[VPROF_MAX_DEPTH]; /* where the stack held each */
   size_t text_length;                       /* 0 until it is first written out */
   char text[VPROF_MAX_TEXT];
};

/* Unwinding takes 30 us, and most programs stall in the same places in every frame. Naming
 * the modules takes longer, and --keep-slower-than has that said again in each frame. */
struct vprof_recent_stacks {
   struct vprof_stack stacks[VPROF_RECENT_STACKS];
   unsigned next;
};

/* Each distinct stack is written out once, as modules and offsets. Turning
 * those into functions and lines is left to the report.
 */
void vprof_backtrace_note(struct vprof_recent_stacks *recent, struct vprof_strings *strings,
                          struct vprof_stream *stream);

bool vprof_backtrace_in_signal_handler(void);

#endif
