/* SPDX-License-Identifier: MIT */

/* A context's part in a recording. All of this runs on the context's own thread. */

#ifndef VPROF_SESSION_H
#define VPROF_SESSION_H

#include "common/record/vprof_journal.h"
#include "common/record/vprof_overhead.h"
#include "vprof_recording.h"

struct vprof_context;

struct vprof_session {
   _Atomic(struct vprof_recording *) recording; /* held, or NULL; the control thread compares it */
   uint64_t id;
   enum vprof_timing timing; /* as asked of the host */
   struct vprof_journal *journal;
   struct vprof_source *source;
   struct vprof_tap *feed; /* or NULL */
   uint64_t slow_ns;       /* if the feed chooses what is kept; or 0 */
   uint64_t frames;
   struct vprof_frame_on_record frame_on; /* as last stated */
   struct vprof_overhead overhead;

   /* A context that comes back to a file goes on numbering its calls. */
   uint64_t last_capture, last_capture_calls;
};

/* Joins or leaves a recording, as the context's orders say for the frame that is beginning. */
void vprof_session_update(struct vprof_context *ctx);
/* Hands over all records, the host's too. Calls the driver. */
void vprof_session_leave(struct vprof_context *ctx);

/* Tells the reader afresh what it has had no way to follow, as after dropped records. */
void vprof_session_restate(struct vprof_context *ctx);
/* Follows a frame's record. */
void vprof_session_end_frame(struct vprof_context *ctx);

#endif
