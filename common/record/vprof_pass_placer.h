/* SPDX-License-Identifier: MIT */

/* Makes a GPU's lane out of timestamps that the guest took itself. Nothing here calls a driver.
 *
 * The guest cannot read the GPU's clock, but it knows that work begins after it was sent and ends
 * before its result was seen. The offset between the clocks is moved just far enough to keep to
 * both, which follows drift and pauses. Lengths are the GPU's own, whatever the offset.
 *
 * While work has been sent and the GPU is idle, the host must be at it. Those stretches are written
 * as its commands, so that the meter follows the critical path as it does with the host's records.
 */

#ifndef VPROF_PASS_PLACER_H
#define VPROF_PASS_PLACER_H

#include "vprof_stream.h"

/* Of info records in the guest's lane: the mode, its method, and why it is not the one asked for.
 */
#define VPROF_OWN_TIMING_KEY "own_timing"
#define VPROF_OWN_METHOD_KEY "own_timing_method"
#define VPROF_OWN_NOTE_KEY   "own_timing_note"

/* How a pass's start is known. */
enum vprof_method {
   /* The GPU runs commands in order, so a timestamp in front says. */
   VPROF_METHOD_BRACKETS,
   /* It may hold a pass back, with any timestamp in it. So each is flushed, and taken to follow on
    * the one before, or on a timestamp that was flushed alone. That includes the host's time to
    * issue it.
    */
   VPROF_METHOD_ENDS,
   /* The same, but the time at which it was issued can be had. */
   VPROF_METHOD_ISSUES,
};

extern const char *const vprof_method_words[];

/* A pass, or with no `work` just the moment at which the host had got this far. */
struct vprof_stamped_pass {
   uint64_t position;
   enum vprof_gpu_work work;
   enum vprof_cause before; /* what the host was mainly doing before it, if that is known */
   enum vprof_sample_status status;
   vprof_guest_time sent, seen;

   /* Without a `begin` it follows on the pass before. `issued` is when the host's CPU was done
    * with it, if the GPU cannot have started earlier. Each is 0 if it was not taken.
    */
   vprof_gpu_time begin, issued, end;
   uint64_t least_issue_ns; /* `issued` is passed over if it says that the host took less */
};

/* The caller sets the first two, and the rest start as 0. */
struct vprof_pass_placer {
   struct vprof_stream *out;
   bool has_host;

   bool offset_known;
   uint64_t offset_ns; /* guest minus GPU; it may wrap */
   vprof_gpu_time last_stamp;
   uint64_t host_ns, gpu_ns; /* how far each has been written, on the guest's clock */
   uint64_t submit;          /* that has begun, or 0 */
};

/* For a driver whose clock can be read. */
void vprof_pass_placer_pair(struct vprof_pass_placer *placer, vprof_guest_time guest,
                            vprof_gpu_time gpu);
/* A timestamp that was sent by itself, and so may have had nothing to wait for. */
void vprof_pass_placer_bound(struct vprof_pass_placer *placer, vprof_guest_time sent,
                             vprof_gpu_time stamp);
/* These take everything in order. */
void vprof_pass_placer_add(struct vprof_pass_placer *placer, const struct vprof_stamped_pass *pass);
void vprof_pass_placer_end_submit(struct vprof_pass_placer *placer, uint64_t submit,
                                  vprof_guest_time sent);

#endif
