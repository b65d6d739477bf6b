/* SPDX-License-Identifier: MIT */

/* What a kind of input must provide, and what it builds a profile with.
 *
 * A source reads its files once, to list their contexts and what can be said of each as a whole.
 * After that it is asked only to walk a context. sources/open.c chooses among them.
 */

#ifndef VPROF_MODEL_SOURCE_H
#define VPROF_MODEL_SOURCE_H

#include "common/meter/vprof_cursor.h"

struct vprof_recorded_context;
struct vprof_visitor;

struct vprof_source {
   const char *name;
   const char *subject;    /* heads what a context is of, in a report */
   const char *gpu_advice; /* the command that gives each draw a GPU time */
   /* It knows of swaps, waits, submits and a host. If not, it has only the times of GL calls. */
   bool sees_driver;

   /* Calls all of the visitor's functions that it can, but for `end`. */
   void (*walk)(const struct vprof_recorded_context *context, const struct vprof_visitor *visitor);
   /* Is asked only for the lanes that a context has. */
   void (*read)(const struct vprof_recorded_context *context, enum vprof_lane lane,
                struct vprof_cursor *cursor);
   void (*destroy)(void *profile_data);
};

/* The profile owns the data, and the name must be interned. */
struct vprof_profile *vprof_profile_create(const struct vprof_source *source, const char *name,
                                           void *data);
/* Returns a context of which nothing is known yet. */
struct vprof_recorded_context *vprof_profile_add_context(struct vprof_profile *profile,
                                                         const void *data);
/* Once all are there: orders them, and works out what depends on several. */
void vprof_profile_settle(struct vprof_profile *profile);

/* Takes all of its frames so far for parts of frame 0. */
void vprof_context_drop_frames(struct vprof_recorded_context *context);

#endif
