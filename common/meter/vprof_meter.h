/* SPDX-License-Identifier: MIT */

/* Turns records into calls and frames, with both sides' costs.
 *
 * A report runs it over a file, and a running program or VMM over what it has just recorded. So the
 * HUD, `top` and `report` cannot disagree. It allocates nothing, and knows no file, thread or
 * clock.
 *
 * The caller hands it one lane a record at a time: the guest's, or without that the host's. It
 * pulls what it needs of the other lanes through cursors.
 */

#ifndef VPROF_METER_H
#define VPROF_METER_H

#include "common/base/vprof_options.h"
#include "vprof_host_shares.h"
#include "vprof_timeline.h"

/* What a call's own record does not say. Without a guest, a host's command stands for a call. */
struct vprof_metered_call {
   enum vprof_kind kind;
   struct vprof_joined joined;
   struct vprof_overlap during_wait;
   uint64_t submits, round_trips;
   bool waited;
};

/* A frame follows its calls, and is the visitor's to change. */
struct vprof_meter_visitor {
   void (*call)(void *data, const struct vprof_record *record,
                const struct vprof_metered_call *call);
   void (*frame)(void *data, struct vprof_frame *frame);
   void *data;
};

/* What goes into the frame in progress, but is not one of its metrics. */
struct vprof_meter_workings {
   struct vprof_budget budget;
   struct vprof_joined joined;
   struct vprof_frame_rest_record rest;
   uint64_t present_wait_ns;
   uint64_t hud_bytes;
   struct vprof_host_cost hud_cost; /* its transfers, which are queued among the program's */
   bool dropped;                    /* some of the guest's records were */
   bool mid_pass;                   /* one of its samples covers an earlier frame's work too */

   /* What --keep-slower-than stored of it, which counts in place of what other records give. */
   struct vprof_record stored[4];
   unsigned stored_count;
};

struct vprof_meter {
   /* The caller may set these after vprof_meter_init(), and the cursors of the last two. */
   enum vprof_kind kinds[VPROF_MAX_NAMES]; /* by function; without a guest, by opcode */
   uint64_t restarts;                      /* that are yet to come */
   bool gpu_handed_in;                     /* the GPU's records come among the host's */
   bool timed_by_guest;                    /* see vprof_meter_time_by_guest() */
   struct vprof_join join;
   struct vprof_timeline timeline;

   enum vprof_timing timing;
   struct vprof_meter_visitor visitor;
   uint64_t number; /* of the frame in progress */
   struct vprof_stubbing stubbing;
   struct vprof_frame frame;
   struct vprof_meter_workings workings;
   struct vprof_metered_call call; /* so far: its waits and submits come before its own record */
   uint64_t position;              /* of the last call */

   /* With a guest. */
   struct vprof_frame_record start_up; /* the sum of the frame records before the last restart */
   vprof_guest_time last_call_end;
   struct vprof_path owed; /* of the timeline's `moved`, what is left from earlier frames */
   bool awaits_sample;     /* there has been GPU work since the last sample */
   bool sample_shared;     /* the next one also covers work of an earlier frame */

   /* Without one. */
   vprof_host_time frame_start, last_command_end;
   vprof_host_time work_end; /* on the GPU too */
   struct vprof_host_shares shares;
};

/* The meter must be all zeros. Its cursors start out ended, as for lanes that were not recorded. */
void vprof_meter_init(struct vprof_meter *meter, enum vprof_timing timing,
                      const struct vprof_clock_fit *clock, struct vprof_meter_visitor visitor);

/* For a context whose guest timed the GPU itself: see vprof_pass_placer.h. All is on the guest's
 * clock, and the timeline's cursor for the host must be put on the GPU's lane.
 */
void vprof_meter_time_by_guest(struct vprof_meter *meter);

/* Takes the next record of the guest's lane. */
void vprof_meter_read_guest(struct vprof_meter *meter, const struct vprof_record *record);
/* Takes the next of the host's lane, where there is no guest's. */
void vprof_meter_read_host(struct vprof_meter *meter, const struct vprof_record *record);

/* In place of either, for a caller that wants only `number` kept up. */
void vprof_meter_number(struct vprof_meter *meter, const struct vprof_record *record);
/* The same, for one that will go on to meter: it also keeps up with the stubs. */
void vprof_meter_pass_over(struct vprof_meter *meter, const struct vprof_record *record);
/* Passes over all that the host did before a guest's record, to begin in mid-recording. */
void vprof_meter_skip_to(struct vprof_meter *meter, const struct vprof_record *record);

#endif
