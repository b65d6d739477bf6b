/* SPDX-License-Identifier: MIT */

/* Finds the calls that cost more in a frame than they did in the two before it. */

#ifndef VPROF_CULPRIT_H
#define VPROF_CULPRIT_H

#include "tally.h"

enum vprof_culprit_kind {
   VPROF_CULPRIT_GUEST,
   VPROF_CULPRIT_WAIT,
   VPROF_CULPRIT_HOST,
   VPROF_CULPRIT_GPU,
   VPROF_CULPRIT_BEFORE,   /* the program's own time since the call before */
   VPROF_CULPRIT_FRONTEND, /* which only CPU samples show */
   VPROF_CULPRIT_KINDS,
};

/* A call that took long, and which. With no name there is none. */
struct vprof_culprit {
   const char *name;
   const char *object;
   uint64_t program;
   uint64_t cost_ns;
   enum vprof_culprit_kind kind;
   const char *stack; /* of a wait, or NULL */
};

/* "draw_vbo of program 3", or "glBufferSubData on buffer 2". */
char *vprof_culprit_name(const struct vprof_culprit *culprit);
/* "on the host". */
const char *vprof_culprit_place(enum vprof_culprit_kind kind);

struct vprof_call_costs {
   struct vprof_tally frames[3]; /* this one, and the last two that were kept */
   unsigned kept;
   uint64_t last_end_ns; /* of the last call, or 0 */
};

void vprof_call_costs_init(struct vprof_call_costs *costs);
void vprof_call_costs_finish(struct vprof_call_costs *costs);
void vprof_call_costs_add(struct vprof_call_costs *costs, const struct vprof_call *call);
/* Gives the calls that grew most of each kind, with what they grew by. A frame that is kept is what
 * the next two are compared with.
 */
void vprof_call_costs_end_frame(struct vprof_call_costs *costs, bool keep,
                                struct vprof_culprit grown[VPROF_CULPRIT_KINDS]);

#endif
