/* SPDX-License-Identifier: MIT */

/* Makes a context from one pass over its records. */

#ifndef VPROF_SCAN_H
#define VPROF_SCAN_H

#include "profile.h"

/* The ordinal is its number if the records give none. */
struct vprof_recorded_context *vprof_context_create(const struct vprof_lanes *lanes,
                                                    unsigned ordinal);
struct vprof_recorded_context *vprof_context_import(const struct vprof_imported_trace *trace,
                                                    unsigned ordinal);
void vprof_context_destroy(void *data);

/* Takes all of its frames so far for parts of frame 0. */
void vprof_context_drop_frames(struct vprof_recorded_context *context);

#endif
