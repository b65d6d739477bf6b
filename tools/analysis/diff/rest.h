/* SPDX-License-Identifier: MIT */

/* What is left of a frame once some of its calls have rows of their own. */

#ifndef VPROF_REST_H
#define VPROF_REST_H

#include "comparison.h"

enum vprof_rest_part {
   VPROF_REST_OUTSIDE,
   VPROF_REST_PRESENTING,
   VPROF_REST_OTHER_CALLS,
   VPROF_REST_BUSY_HOST, /* the waits of both of those, while the host or GPU worked */
   VPROF_REST_PASSES,    /* GPU time that no single call has */
   VPROF_REST_BETWEEN_CALLS,
   VPROF_REST_PARTS,
};

extern const struct vprof_rest_words {
   const char *name, *note;
} vprof_rest_words[VPROF_REST_PARTS];

/* Of the frame being read. Starts as zeros. The arrays are by whether a call is for presenting. */
struct vprof_rest {
   uint64_t row_guest_ns[2], row_wait_ns[2], row_host_ns;
   uint64_t busy_wait_ns[2], present_host_ns;
   uint64_t blocked_ns; /* in the calls that are not for presenting */
   uint64_t row_gpu_ns, other_gpu_ns;
};

/* A row's GPU time is the call's own, or with `of_pass` that of its pass. */
void vprof_rest_add_call(struct vprof_rest *rest, const struct vprof_call *call, bool has_row,
                         bool of_pass);
/* Gives each part's costs, and starts the next frame. */
void vprof_rest_end_frame(struct vprof_rest *rest, const struct vprof_frame *frame,
                          struct vprof_costs parts[VPROF_REST_PARTS]);

#endif
