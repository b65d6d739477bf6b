/* SPDX-License-Identifier: MIT */

/* One value for each frame, for `report --plot`. */

#ifndef VPROF_FRAME_SERIES_H
#define VPROF_FRAME_SERIES_H

#include "model/walk.h"

enum vprof_plotted {
   VPROF_PLOTTED_TIME,
   VPROF_PLOTTED_CPU,
   VPROF_PLOTTED_HOST,
   VPROF_PLOTTED_GPU,
   VPROF_PLOTTED_CALLS,
   VPROF_PLOTTED_DRAWS,
};

extern const char *const vprof_plotted_words[];

struct vprof_point {
   uint64_t frame;
   uint64_t value; /* or VPROF_NONE */
};

/* With a pattern, only the calls whose name matches it count. That cannot be for the time. */
GArray *vprof_frame_series(const struct vprof_recorded_context *context, enum vprof_plotted plotted,
                           struct vprof_frame_range range, const GRegex *match);

#endif
