/* SPDX-License-Identifier: MIT */

/* One run's frames, as the frame timer noted them, and where its start-up is over. */

#ifndef VPROF_FRAME_ENDS_H
#define VPROF_FRAME_ENDS_H

#include <glib.h>

#include "common/base/vprof_options.h"
#include "frame_log.h"

/* An array of struct vprof_frame_end, by frame number: those of the thread that ended most.
 *
 * Where several events were noted, frames end at the swap. Without one they end at glFinish or at
 * a readback, whichever is rarer, and without those at glFlush.
 */
GArray *vprof_frame_ends(const struct vprof_frame_log *log);

#define vprof_frame_end_at(ends, frame) (&g_array_index(ends, struct vprof_frame_end, frame))

/* The time that the frames from `first`, which is not 0, have taken so far. */
uint64_t vprof_frame_ends_since(const GArray *ends, uint64_t first);
/* A frame well into the last stretch of this length, if that has an even pace; or 0. */
uint64_t vprof_frame_ends_settled(const GArray *ends, uint64_t length_ns);

/* Where start-up is taken to be over in a run that is timed whole. */
static inline uint64_t
vprof_first_timed_frame(uint64_t frames)
{
   return MAX(frames / 10, 1);
}

#endif
