/* SPDX-License-Identifier: MIT */

/* The frames that statistics are taken over.
 *
 * That leaves out frame 0, which holds the start-up; the unfinished last one;
 * those next to a stub switch, slowed by capturing contents or paused; and those
 * whose length is not known.
 */

#ifndef VPROF_TIMED_FRAMES_H
#define VPROF_TIMED_FRAMES_H

#include "model/profile.h"

struct vprof_timed_frames {
   GArray *numbers;  /* of uint64_t, ascending */
   GArray *lengths;  /* of uint64_t, in the order recorded; the owner may sort them */
   uint64_t mean_ns; /* or VPROF_NONE */
   uint64_t last_asked, last_place;
};

void vprof_timed_frames_init(struct vprof_timed_frames *timed,
                             const struct vprof_recorded_context *context,
                             struct vprof_frame_range range);
/* Leaves only those that are in a list. */
void vprof_timed_frames_keep(struct vprof_timed_frames *timed,
                             bool (*keeps)(const GArray *list, uint64_t frame), const GArray *list);
/* Takes just the frames whose numbers are listed, in order. */
void vprof_timed_frames_init_listed(struct vprof_timed_frames *timed,
                                    const struct vprof_recorded_context *context,
                                    const GArray *numbers);
void vprof_timed_frames_finish(struct vprof_timed_frames *timed);

/* The frame's place among them, or VPROF_NONE. */
uint64_t vprof_timed_frames_find(struct vprof_timed_frames *timed, uint64_t frame);

#endif
