/* SPDX-License-Identifier: MIT */

/* One of the two ways in which `compare` runs its target, and a single run of it. */

#ifndef VPROF_VARIANT_H
#define VPROF_VARIANT_H

#include "analysis/compare/timed_run.h"
#include "run/launch/workload.h"

struct vprof_variant {
   const char *name;
   const char *settings; /* as given, or NULL */
   struct vprof_workload workload;
   char **variables; /* NAME=VALUE, for the program alone */

   /* What its runs have shown. */
   struct vprof_drawn_on drawn_on;
   struct vprof_profile *profile;                /* of its last recorded run, or NULL */
   const struct vprof_recorded_context *context; /* the chief one in that */
   uint64_t first_frame;                         /* after its start-up, or 0 if it never settled */
};

struct vprof_variant_run {
   /* The caller sets these. */
   struct vprof_variant *variant;
   bool recorded;
   enum vprof_frame_on frame_on;
   bool waits; /* for the GPU, at the end of each frame */
   /* Asked some ten times a second, with the frames so far. True ends the program. */
   bool (*is_over)(void *data, const struct vprof_variant_run *run);
   void *data;

   uint64_t start_ns;
   GArray *ends; /* as from vprof_frame_ends() */
   bool exited;  /* by itself */
};

typedef struct vprof_variant_run vprof_variant_run;

/* Fails if the program does, or ends no frame. A run that Ctrl-C has cut short is no failure. */
bool vprof_variant_run_once(struct vprof_variant_run *run, GError **error);
void vprof_variant_run_finish(struct vprof_variant_run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vprof_variant_run, vprof_variant_run_finish)

#endif
