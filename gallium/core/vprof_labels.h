/* SPDX-License-Identifier: MIT */

/* Gives calls the names that the program knows them by.
 *
 * A name is recorded when it changes and holds until the next, so a run of
 * draws with one program carries none.
 */

#ifndef VPROF_LABELS_H
#define VPROF_LABELS_H

#include "vprof_programs.h"
#include "vprof_replay.h"
#include "vprof_strings.h"

#define VPROF_MAX_GROUP_DEPTH 64

struct vprof_labels {
   struct gl_context *gl;
   struct vprof_stream *stream;                /* NULL unless calls are recorded */
   const struct gl_program *vertex, *fragment; /* last recorded; only ever compared */
   const void *thread;                         /* likewise */
   bool target_recorded;
   bool group_recorded;
   bool compiling; /* the next shader belongs to the program last recorded */
   struct vprof_replay replay;

   unsigned group_depth;
   uint16_t group_ends[VPROF_MAX_GROUP_DEPTH + 1]; /* the path's length at each depth */
   char group_path[512];

   struct vprof_strings strings;
};

/* Each has that much recorded again before it is next needed. */
void vprof_labels_forget(struct vprof_labels *labels);
void vprof_labels_forget_program(struct vprof_labels *labels);

/* Records whatever has changed that this call, on this thread, is described by. */
void vprof_labels_note(struct vprof_labels *labels, struct vprof_current_call *call,
                       enum vprof_kind kind, const void *thread);

/* The part of that which says what the call acts on. It works without `stream` too. */
void vprof_labels_note_object(struct vprof_labels *labels, struct vprof_stream *stream,
                              const struct vprof_current_call *call);

/* The next shader that is made is a variant of this program. */
void vprof_labels_compile(struct vprof_labels *labels, const struct gl_program *program);
void vprof_labels_push_group(struct vprof_labels *labels, const char *name, int length);
void vprof_labels_pop_group(struct vprof_labels *labels);

#endif
