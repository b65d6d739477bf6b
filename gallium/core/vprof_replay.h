/* SPDX-License-Identifier: MIT */

/* Follows glretrace's markers, each of which names the GL call of the trace that comes next. */

#ifndef VPROF_REPLAY_H
#define VPROF_REPLAY_H

#include "vprof_call.h"
#include "vprof_trace_names.h"

struct vprof_replay {
   uint64_t gl_call; /* apitrace's number plus one, or 0 */
   char gl_name[64];
   bool recorded;    /* the reader knows of those */
   bool has_flushed; /* since the marker */
   struct vprof_trace_names trace_names;
};

/* Returns false if the marker is not one of glretrace's. */
bool vprof_replay_take_marker(struct vprof_replay *replay, struct gl_context *gl, const char *text,
                              size_t length);
/* Returns the activity that is beginning, or in its place the one for glretrace's own call. */
enum vprof_activity vprof_replay_attribute(struct vprof_replay *replay, const struct gl_context *gl,
                                           enum vprof_activity activity);
/* Ends the marker's reach if this call into the driver is not part of its GL call. */
void vprof_replay_follow(struct vprof_replay *replay, const struct vprof_current_call *call);

#endif
