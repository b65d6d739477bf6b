/* SPDX-License-Identifier: MIT */

/* Splits a context's frames where their behaviour changes, as between a menu and a level.
 *
 * This goes by what a frame's own record says, so phases are known before any walk.
 */

#ifndef VPROF_PHASES_H
#define VPROF_PHASES_H

#include "profile.h"

/* A change that lasts for fewer frames makes hitches, and no phase. */
#define VPROF_PHASE_MIN_FRAMES 16

/* Fills context->phases. Each of its timed frames is in one. */
void vprof_find_phases(struct vprof_recorded_context *context);

/* The context that has a phase of the profile, and that phase's frames. */
const struct vprof_recorded_context *vprof_phase_choose(const struct vprof_profile *profile,
                                                        uint64_t number,
                                                        struct vprof_frame_range *frames,
                                                        GError **error);

#endif
