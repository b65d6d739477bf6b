/* SPDX-License-Identifier: MIT */

/* Walks a context as stretches of time on one clock, for timelines.
 *
 * The clock is the host's, which all of a host's guests share and which no
 * pause stops. A guest's spans are moved onto it, and keep their durations.
 */

#ifndef VPROF_SPANS_H
#define VPROF_SPANS_H

#include "walk.h"

/* X(NAME, word) */
#define VPROF_TRACKS(X)           \
   X(FRAMES, "frames")            \
   X(GROUPS, "groups")            \
   X(CALLS, "calls")              \
   X(WAITS, "waits")              \
   X(SUBMITS, "submits")          \
   X(HOST_SUBMITS, "hostSubmits") \
   X(HOST, "host")                \
   X(GPU, "gpu")

enum vprof_track {
#define X(name, word) VPROF_TRACK_##name,
   VPROF_TRACKS(X)
#undef X
   VPROF_TRACK_COUNT
};

struct vprof_span {
   enum vprof_track track;
   uint64_t start_ns, duration_ns;
   const char *name; /* the same text is always at the same address */
   enum vprof_kind kind;

   const struct vprof_call *call;   /* that it is, or is part of; or NULL */
   const struct vprof_frame *frame; /* on that track */
   /* Each of these is VPROF_NONE where it does not apply. */
   uint64_t submit; /* its number */
   uint64_t bytes;
   uint64_t cpu_ns; /* of a host's command */
};

/* For contexts that never heard from the host, which are on the same clock as those that did.
 * NULL if none did.
 */
const struct vprof_clock_fit *vprof_spans_clock(const struct vprof_profile *profile);

/* Each track's spans come in order, and those of one call together. The visitor must be given one
 * walk of that context, at whose end it frees itself.
 */
struct vprof_visitor vprof_spans_visitor(const struct vprof_recorded_context *context,
                                         const struct vprof_clock_fit *shared_clock,
                                         struct vprof_frame_range frames,
                                         void (*visit)(void *data, const struct vprof_span *span),
                                         void *data);

#endif
