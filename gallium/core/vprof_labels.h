/* SPDX-License-Identifier: MIT */

/* Gives calls the names that the program knows them by.
 *
 * A name is recorded when it changes and holds until the next, so a run of
 * draws with one program carries none. They are read from the GL context, not
 * from the shaders, whose names are stale after a shader cache hit.
 */

#ifndef VPROF_LABELS_H
#define VPROF_LABELS_H

#include <stdbool.h>

#include "common/format/vprof_records.h"
#include "vprof_trace_names.h"

#define VPROF_MAX_GROUP_DEPTH 64

struct gl_context;
struct gl_program;
struct gl_shader_program;
struct vprof_context;

struct vprof_labels {
   const struct gl_program *vertex, *fragment; /* last recorded; only ever compared */
   const void *thread;                         /* likewise */
   bool target_recorded;
   bool group_recorded;
   bool marker_recorded;
   bool compiling; /* the next shader belongs to the program last recorded */

   uint64_t gl_call; /* apitrace's number plus one, or 0 */
   char gl_name[64];
   bool has_flushed; /* since the marker */
   struct vprof_trace_names trace_names;

   unsigned group_depth;
   uint16_t group_ends[VPROF_MAX_GROUP_DEPTH + 1]; /* the path's length at each depth */
   char group_path[512];

   uint64_t strings[VPROF_STRING_SLOTS]; /* hashes of what the reader holds in each slot */
};

/* The current stage whose Id is the program's name. NULL until Mesa has chosen any. */
const struct gl_program *vprof_labels_naming_stage(const struct gl_context *gl);

/* The number of the stage's program, which in a replay is the trace's. 0 is fixed function. */
uint64_t vprof_labels_program(const struct gl_context *gl, const struct gl_program *stage);

uint64_t vprof_labels_source_hash(const struct gl_shader_program *program);

/* Has everything recorded again before it is next needed. */
void vprof_labels_forget(struct vprof_labels *labels);

/* Records whatever has changed that the call in progress is described by. */
void vprof_labels_note(struct vprof_context *ctx, enum vprof_kind kind);

/* Returns true if the marker is one of glretrace's, which name the next GL call. */
bool vprof_labels_take_marker(struct vprof_context *ctx, const char *text, size_t length);

/* Returns the activity that is beginning, or in its place the one for glretrace's own call. */
enum vprof_activity vprof_labels_attribute(struct vprof_context *ctx, enum vprof_activity activity);

/* Finds the slot for a string with this hash. Returns true if the reader holds
 * it there already; otherwise the caller must record it, with vprof_labels_define().
 */
bool vprof_labels_find(struct vprof_labels *labels, uint64_t hash, uint64_t *slot);
void vprof_labels_define(struct vprof_context *ctx, uint64_t slot, const char *text, size_t length);

#endif
