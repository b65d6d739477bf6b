/* SPDX-License-Identifier: MIT */

/* How much shorter the frame gets if some work is taken out of it.
 *
 * A frame is as long as its busiest stage if the three overlap fully, and as all three together if
 * they take turns. Where it lies between those is taken to hold once the work is gone. So work
 * that is hidden behind another stage gains nothing.
 *
 * A gain is of the run as it was recorded. On a software host, timing the GPU adds to each pass, so
 * a frame of very many passes gains less unrecorded.
 */

#ifndef VPROF_GAIN_H
#define VPROF_GAIN_H

#include "stages.h"

/* Each is of a mean frame. */
struct vprof_saving {
   uint64_t work_ns[VPROF_STAGE_COUNT];
   uint64_t latency_ns; /* in which no stage works */
   uint64_t overlap_ns; /* of waiting for the host's work, in which the guest could go on */
};

uint64_t vprof_modelled_gain_ns(const struct vprof_metric_sums *sums,
                                const struct vprof_saving *saving);

#endif
