/* SPDX-License-Identifier: MIT */

/* What a process's contexts share: settings, the capture file, exit and fork. */

#ifndef VPROF_PROCESS_H
#define VPROF_PROCESS_H

#include "common/vprof_options.h"

struct vprof_context;
struct vprof_experiment;
struct vprof_writer;

struct vprof_settings {
   enum vprof_level level;
   enum vprof_timing timing;
   enum vprof_frame_on frame_on;
   struct vprof_frame_range frames;
   bool counters;

   uint32_t stubs;
   uint64_t only_program;
   bool stubs_on_host;
   struct vprof_experiment *experiment; /* or NULL */
};

const struct vprof_settings *vprof_process_settings(void);

/* Opens the capture at the first context. Returns the context's index. */
unsigned vprof_process_add(struct vprof_context *ctx);
void vprof_process_remove(struct vprof_context *ctx);

/* NULL if nothing is to be recorded. */
struct vprof_writer *vprof_process_writer(void);

#endif
