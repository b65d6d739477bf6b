/* SPDX-License-Identifier: MIT */

/* Ends a capture's file from the control thread, which cannot wait for it. */

#ifndef VPROF_CLOSING_H
#define VPROF_CLOSING_H

#include "common/record/vprof_writer.h"

/* Starts as zeros. */
struct vprof_closing {
   bool begun;
   uint64_t deadline_ns;
   int error; /* once it is over: 0, a write's errno, or ETIMEDOUT */
};

void vprof_closing_begin(struct vprof_closing *closing, struct vprof_writer *writer);
/* To be asked again soon until it is true, which takes a bounded time. The writer is then still
 * open only if a write hangs in the kernel, and must be left as it is.
 */
bool vprof_closing_is_over(struct vprof_closing *closing, struct vprof_writer *writer);

#endif
