/* SPDX-License-Identifier: MIT */

/* What the environment asks for. It is read once, and the control socket can change much of it. */

#ifndef VPROF_SETTINGS_H
#define VPROF_SETTINGS_H

#include "common/control/vprof_control_state.h"

struct vprof_experiment;

struct vprof_settings {
   struct vprof_record_options options;
   enum vprof_frame_on frame_on;
   uint32_t contents;
   bool hud; /* shows one of our counters */
   bool control;
   struct vprof_option_value sample;

   uint32_t stubs;
   uint64_t only_program;
   bool stubs_on_host;
   struct vprof_experiment *experiment; /* or NULL */
};

const struct vprof_settings *vprof_settings(void);

#endif
