/* SPDX-License-Identifier: MIT */

/* Divides a frame among the limits, from the host's records alone.
 *
 * The host cannot see the guest wait. So time is charged to the host or the GPU while either has
 * this context's work, and the rest is the guest's, which counts as `app`.
 *
 * While the renderer works for it, the limit is that of the command; or `gpu`, where the GPU works
 * meanwhile and is the busier. It is `sync` while another context holds the renderer, and where a
 * fence is late and more work comes as soon as it is signalled.
 */

#ifndef VPROF_HOST_SHARES_H
#define VPROF_HOST_SHARES_H

#include "vprof_join.h"

/* Starts as zeros. */
struct vprof_host_shares {
   uint64_t ns[VPROF_LIMIT_COUNT]; /* of the frame in progress, but for the guest's */
   uint64_t others_ns;

   vprof_host_time reached; /* all before this has been charged */
   vprof_host_time gpu_end;
   vprof_host_time retired; /* the last fence, if that has been signalled since `reached` */
};

void vprof_host_shares_add_submit(struct vprof_host_shares *shares,
                                  const struct vprof_record *record);
void vprof_host_shares_add_command(struct vprof_host_shares *shares,
                                   const struct vprof_record *record,
                                   const struct vprof_joined *joined);
void vprof_host_shares_add_retire(struct vprof_host_shares *shares,
                                  const struct vprof_record *record);
/* The frame must have its length, and the host's and the GPU's times. */
void vprof_host_shares_end_frame(struct vprof_host_shares *shares, struct vprof_frame *frame);

#endif
