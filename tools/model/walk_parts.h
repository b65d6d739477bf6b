/* SPDX-License-Identifier: MIT */

/* What the replay of a guest and the replay of a host on its own have in common. */

#ifndef VPROF_WALK_PARTS_H
#define VPROF_WALK_PARTS_H

#include "sources/capture/cursor.h"
#include "walk.h"

/* Tells where passes begin: at a new target, or a change in the kind of work. */
struct vprof_passes {
   uint64_t count;
   enum vprof_kind kind;
   bool open;
};

/* Sets the call's pass, and its target if it does not render. */
void vprof_passes_assign(struct vprof_passes *passes, struct vprof_call *call);

void vprof_call_set_host(struct vprof_call *call, const struct vprof_joined *joined);

/* A host's records without a guest's have commands for calls, and guessed frames. */
void vprof_walk_host(const struct vprof_recorded_context *context,
                     const struct vprof_visitor *visitor);

void vprof_walk_apitrace(const struct vprof_recorded_context *context,
                         const struct vprof_visitor *visitor);

/* Numbers a host's frames. Give it every record of the host's lane. */
struct vprof_host_frames {
   uint64_t number;
   bool told; /* the host says where they end */
   bool tagged;
   bool presented;
};

static inline struct vprof_host_frames
vprof_host_frames_for(const struct vprof_recorded_context *context)
{
   return (struct vprof_host_frames){.told = vprof_side_number(&context->host, "ends_frames") == 1};
}

/* Returns true if the record is the first of a new frame. */
bool vprof_host_frames_step(struct vprof_host_frames *frames, const struct vprof_record *record);

#endif
