/* SPDX-License-Identifier: MIT */

/* Has this process's CPU sampled for as long as anything holds it, and a moment more.
 *
 * It is the same for a program and a VMM. vprof_sampling.h says how the work is divided.
 */

#ifndef VPROF_SAMPLER_H
#define VPROF_SAMPLER_H

#include "common/record/vprof_stream.h"

struct vprof_sampler_plan {
   uint64_t hz;
   enum vprof_lane lane; /* which says whose threads: all of a guest's, or a renderer's */
   void (*tick)(void);   /* or NULL. It is called on our thread when there may be more to read */
};

/* The caller is taken for a thread that uses GL. A plan holds until sampling stops. */
void vprof_sampler_hold(const struct vprof_sampler_plan *plan);
void vprof_sampler_release(void);
/* Takes the caller for one too. */
void vprof_sampler_add_thread(void);

/* Hands over the blocks that have come, or one that says why none will. It never waits. */
void vprof_sampler_read(vprof_sink sink, void *data);
/* For a reader that is new. It is done too when a sink refuses a block. */
void vprof_sampler_restate(void);
/* Whether all that was sampled before a time has been ticked, or never will be. */
bool vprof_sampler_has_passed(uint64_t time_ns);

/* For good. With a `tick`, it waits a bounded time for the last samples. */
void vprof_sampler_finish(void);
/* For a forked child, which may then be sampled afresh. */
void vprof_sampler_abandon(void);

#endif
