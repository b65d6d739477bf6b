/* SPDX-License-Identifier: MIT */

/* Sends the renderer's CPU samples with each guest program's records, if the owner allows that.
 *
 * All of this is for the renderer's thread.
 */

#ifndef VPROF_HOST_SAMPLES_H
#define VPROF_HOST_SAMPLES_H

struct vprof_recorder;

void vprof_host_samples_join(struct vprof_recorder *recorder);
void vprof_host_samples_leave(struct vprof_recorder *recorder);
/* Passes on what has come from the sampler. It never waits. */
void vprof_host_samples_deliver(void);

#endif
