/* SPDX-License-Identifier: MIT */

/* Every option that reaches a program or a VMM, by its environment or its control socket. */

#ifndef VPROF_OPTION_TABLE_H
#define VPROF_OPTION_TABLE_H

#include "common/base/vprof_options.h"

enum vprof_option_id {
   VPROF_OPTION_OUTPUT,
   VPROF_OPTION_RECORD,
   VPROF_OPTION_GPU_TIMING,
   VPROF_OPTION_COUNTERS,
   VPROF_OPTION_FRAMES,
   VPROF_OPTION_FRAME_COUNT,
   VPROF_OPTION_FRAME_ON,
   VPROF_OPTION_KEEP_SLOWER_THAN,
   VPROF_OPTION_CONTENTS,
   VPROF_OPTION_STUB,
   VPROF_OPTION_ONLY_PROGRAM,
   VPROF_OPTION_STUB_ON_HOST,
   VPROF_OPTION_EXPERIMENT,
   VPROF_OPTION_CONTROL,
   VPROF_OPTION_CONTEXT,
   VPROF_OPTION_LEASE,
   VPROF_OPTION_PATIENCE,
   VPROF_OPTION_SAMPLE,
   VPROF_OPTION_SAMPLE_FILTERS,

   VPROF_OPTION_HOST,
   VPROF_OPTION_HOST_ALLOW,
   VPROF_OPTION_HOST_OUTPUT,
   VPROF_OPTION_HOST_RUN,
   VPROF_OPTION_HOST_CONTROL,
   VPROF_OPTION_HOST_IDLE,
   VPROF_OPTION_HOST_GPU_TIMING,
   VPROF_OPTION_HOST_COUNTERS,
   VPROF_OPTION_HOST_STUB,
   VPROF_OPTION_HOST_MAX_MIB,
   VPROF_OPTION_COUNT,
};

/* What VIRGLPROF_HOST_ALLOW lets a guest ask for. */
enum vprof_allowed {
   VPROF_ALLOW_TIMES = 1 << 0,
   VPROF_ALLOW_STUBS = 1 << 1,
   VPROF_ALLOW_SERIAL = 1 << 2,
   VPROF_ALLOW_OTHERS = 1 << 3,
   VPROF_ALLOW_SAMPLES = 1 << 4,
};

/* How long a control command waits for a frame, by default. */
#define VPROF_PATIENCE_MS 2000

/* With --keep-slower-than, which is for leaving on: samples must not outgrow what it keeps. */
#define VPROF_SPARING_HZ 97

extern const struct vprof_option vprof_options[VPROF_OPTION_COUNT];

#define VPROF_ENV(id) vprof_option_from_env(&vprof_options[VPROF_OPTION_##id])

#endif
