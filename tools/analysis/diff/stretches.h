/* SPDX-License-Identifier: MIT */

/* Tells a change of the mean frame from one hitch, or from the scatter of the frames.
 *
 * That takes only one run a side. It says nothing of how far two runs differ by chance.
 */

#ifndef VPROF_STRETCHES_H
#define VPROF_STRETCHES_H

#include "comparison.h"

/* With too few frames to tell, any difference counts. Both sides must have timed frames. */
bool vprof_frames_moved(const struct vprof_comparison *comparison);
/* The same of a count, which takes a walk of each run. */
bool vprof_work_moved(const struct vprof_comparison *comparison, enum vprof_metric work);

#endif
