/* SPDX-License-Identifier: MIT */

/* Finds out whether vsync or a frame limiter sets the pace.
 *
 * A rate alone proves nothing, since any program may happen to run at it. What does is that frames
 * keep to a clock: one that ends late is followed by a short one, or the program sleeps for less
 * when it has worked for longer.
 *
 * Less of that evidence is needed at a display's rate, and only there is a limiter that spins
 * found. A Wayland compositor may keep no clock, so a third of the time asleep in the swap counts
 * too, if that is far more than copying the image takes. There is no cap while the host or the GPU
 * is saturated. If over a third of the frames are late, the limit is the work that makes them so.
 */

#ifndef VPROF_CAP_H
#define VPROF_CAP_H

#include <glib.h>

#include "common/meter/vprof_frame.h"

struct vprof_cap {
   uint64_t period_ns; /* 0 if there is no cap */
   bool in_program;    /* it waits in its own code, and not in the swap */
   uint64_t frames, late_frames;
   uint64_t missed; /* periods in which no frame ended */
};

struct vprof_paced_frame {
   float frame_ns, asleep_ns;
   /* Its waits for a CPU or another thread. An error in those would look like a sleep that gives.
    */
   float estimated_ns;
   bool awaits; /* another thread or context */
};

struct vprof_paced_frame vprof_paced_frame(const struct vprof_frame *frame);

/* Takes an array of a dozen or more of those, in order, and their sums. */
struct vprof_cap vprof_cap_find(const GArray *frames, const struct vprof_metric_sums *sums);

/* Whether most frames are on time, so that faster work would gain nothing. */
static inline bool
vprof_cap_holds(const struct vprof_cap *cap)
{
   return cap->period_ns && cap->late_frames <= cap->frames / 3;
}

/* Gives `capped` the shares in which frames only waited. */
void vprof_cap_charge(struct vprof_metrics *total);

/* Where only sums are known, as in `top`: it has time to spare, at just a display's rate. */
bool vprof_seems_capped(const struct vprof_metric_sums *sums);
bool vprof_is_display_rate(double frame_ns);

#endif
