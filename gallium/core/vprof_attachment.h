/* SPDX-License-Identifier: MIT */

/* Attaches a context's tracer to a recording: to its writer, to the host, and to a live meter.
 *
 * All of this runs on the context's own thread.
 */

#ifndef VPROF_ATTACHMENT_H
#define VPROF_ATTACHMENT_H

#include "vprof_context_info.h"
#include "vprof_desired_state.h"
#include "vprof_pinger.h"
#include "vprof_tracer.h"

struct vprof_attachment {
   struct vprof_tracer *tracer;
   struct vprof_context_info *info;
   struct vprof_host_channel channel;
   struct vprof_pinger pinger;
   struct vprof_gpu_timer_plan gpu_timer_plan;

   struct vprof_recording *recording; /* held, or NULL */
   uint64_t id;                       /* of the context's stream in it */
   struct vprof_producer *producer;   /* NULL if there was no memory to record */
   struct vprof_tap *live_meter;      /* or NULL */
   uint64_t slow_ns;                  /* if that chooses what is kept; or 0 */
   uint64_t frames;
   bool sampled;

   /* A context that comes back to a file goes on numbering its calls. */
   uint64_t last_capture, last_capture_calls;
};

/* A tag speaks for its whole buffer, so before each of these the context must have flushed. The
 * second hands over all records, and waits a bounded time for the host's.
 */
void vprof_attachment_join(struct vprof_attachment *attachment, struct vprof_recording *recording,
                           const struct vprof_desired_state *desired);
void vprof_attachment_leave(struct vprof_attachment *attachment);
/* In place of those, between two frames of one recording. */
void vprof_attachment_stay(struct vprof_attachment *attachment, bool metered);

/* These follow a frame's record, and the beginning of the next frame. */
void vprof_attachment_end_frame(struct vprof_attachment *attachment);
void vprof_attachment_begin_frame(struct vprof_attachment *attachment);

#endif
