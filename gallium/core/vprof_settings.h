/* SPDX-License-Identifier: MIT */

/* What the environment asks for. It is read once, and the control socket can change much of it. */

#ifndef VPROF_SETTINGS_H
#define VPROF_SETTINGS_H

#include "common/base/vprof_options.h"

struct vprof_experiment;

/* What a recording is to hold. */
struct vprof_record_options {
   enum vprof_level level;
   enum vprof_timing timing;
   struct vprof_frame_range frames;
   uint64_t count;   /* it ends once a context has recorded this many frames; or 0 */
   uint64_t slow_ns; /* calls are kept only around frames that take longer; or 0 */
   bool counters;
};

struct vprof_settings {
   struct vprof_record_options terms;
   enum vprof_frame_on frame_on;
   uint32_t contents;
   bool hud; /* shows one of our counters */
   bool control;

   uint32_t stubs;
   uint64_t only_program;
   bool stubs_on_host;
   struct vprof_experiment *experiment; /* or NULL */
};

const struct vprof_settings *vprof_settings(void);

#endif
