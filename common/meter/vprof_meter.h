/* SPDX-License-Identifier: MIT */

/* Works out each frame's figures from both sides' records.
 *
 * A report runs it over a file, and a running program over what it has just
 * recorded. So the HUD, `top` and `report` cannot disagree.
 */

#ifndef VPROF_METER_H
#define VPROF_METER_H

#include "common/base/vprof_options.h"
#include "vprof_frame_metrics.h"
#include "vprof_timeline.h"

/* The caller sets the timing, the timeline's clock and the four cursors. The rest starts as 0. */
struct vprof_meter {
   enum vprof_timing timing;
   struct vprof_join join;
   struct vprof_timeline timeline;

   struct vprof_frame_metrics frame; /* so far */
   struct vprof_joined frame_joined;
   struct vprof_frame_rest_record rest; /* the caller sets it, when one comes */
   uint64_t present_wait_ns;
   uint64_t hud_bytes;
   struct vprof_host_cost hud_cost; /* its transfers, which are queued among the program's */

   vprof_guest_time last_call_end;
   uint64_t position; /* of that call */
   uint64_t call_round_trips;
   bool waited;        /* in the call that is yet to come */
   bool awaits_sample; /* there has been GPU work since the last sample */
   bool sample_shared; /* the next one also covers work of an earlier frame */
};

/* Each takes the guest's next record of its type. */
struct vprof_overlap vprof_meter_wait(struct vprof_meter *meter, const struct vprof_record *record);
void vprof_meter_submit(struct vprof_meter *meter, const struct vprof_record *record);
void vprof_meter_call(struct vprof_meter *meter, const struct vprof_record *record,
                      enum vprof_kind kind, struct vprof_joined *joined);
void vprof_meter_frame(struct vprof_meter *meter, const struct vprof_record *record,
                       struct vprof_frame_metrics *figures);
/* Passes over the host's records up to here, whose calls are not known. Starts the frame afresh. */
void vprof_meter_skip(struct vprof_meter *meter, uint64_t position);

#endif
