/* SPDX-License-Identifier: MIT */

/* The experiment of `diagnose --pid` or `shaders --pid` on one program of a VMM's guest.
 *
 * Its contexts are recorded anew while it lasts, since it chooses how the GPU is timed, and so that
 * the host's own capture has the stubbed frames apart. All of this needs the registry's lock.
 *
 * It is refused during a `start`, and for a program that records itself.
 */

#ifndef VPROF_HOST_EXPERIMENT_H
#define VPROF_HOST_EXPERIMENT_H

#include "common/format/vprof_experiment.h"
#include "vprof_recorder.h"

/* Takes the experiment. The program is known by what its recorders have as their `context`. */
void vprof_host_experiment_begin(struct vprof_experiment *experiment, const void *program,
                                 enum vprof_timing timing);
/* No block begins after this, and the command is told so. */
void vprof_host_experiment_stop(void);
void vprof_host_experiment_end(void);
bool vprof_host_experiment_is_of(const void *program);

/* For a recorder that is being set up. */
void vprof_host_experiment_join(struct vprof_recorder *recorder);
/* Sets its stubs, and whether it must be replaced. Returns false if it takes no part now. */
bool vprof_host_experiment_follow(struct vprof_recorder *recorder,
                                  struct vprof_participant *participant, bool new_frame);
void vprof_host_experiment_leave(const struct vprof_participant *participant);

#endif
