/* SPDX-License-Identifier: MIT */

/* Follows one side's times through a trace, to find its frames' lengths and the impossible.
 *
 * A duration is impossible if it is negative, or runs far past a moment by which
 * its call must have ended: for the CPU the start of the next call, for the GPU
 * that of the next frame's first, and failing those, the end of the replay.
 */

#ifndef VPROF_DURATIONS_H
#define VPROF_DURATIONS_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>

struct vprof_durations {
   bool overlap; /* calls of one frame may run at once, as on a GPU */

   uint64_t timed, nonzero;
   int64_t shortest_ns;
   uint64_t known_frames, impossible_frames; /* once closed */
   GArray *impossible; /* of uint64_t: the calls' places in the trace, in order once closed */
   GArray *frames;     /* of uint64_t: their lengths, or VPROF_NONE */

   GArray *suspects;
   bool frame_timed, last_frame_timed;
   int64_t first_ns, reached_ns, frame_start_ns;
};

void vprof_durations_init(struct vprof_durations *durations, bool overlap);
void vprof_durations_finish(struct vprof_durations *durations);

void vprof_durations_add(struct vprof_durations *durations, uint64_t place, int64_t start_ns,
                         int64_t duration_ns);
void vprof_durations_end_frame(struct vprof_durations *durations);
/* Takes how long the replay says that it took, or 0. */
void vprof_durations_close(struct vprof_durations *durations, double seconds);

#endif
