/* SPDX-License-Identifier: MIT */

/* A run's frames, longest first: by the clock, or by what other work does not add to. */

#ifndef VPROF_SLOW_FRAMES_H
#define VPROF_SLOW_FRAMES_H

#include "comparison.h"

enum vprof_length {
   VPROF_LENGTH_WALL,
   /* Both sides' CPU time, sleep, and a real GPU's time. The new's is less by what a slower
    * or busier machine can have added.
    */
   VPROF_LENGTH_NEED,
   VPROF_LENGTH_SPIKE, /* how much more that is than the frames around it need */
};

/* Of double, in nanoseconds, for the run with that number. Frames for which it is not known are
 * left out. */
GArray *vprof_longest_frames(const struct vprof_comparison *comparison, enum vprof_age age,
                             unsigned number, enum vprof_length length);

#endif
