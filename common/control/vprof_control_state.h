/* SPDX-License-Identifier: MIT */

/* What a process has been told to do, and the course of its captures.
 *
 * A capture records, stops, is drained of its contexts, and closes. The control thread can wait for
 * none of that, so it takes each a step further at every tick, and every step has a deadline.
 * All of this needs the backend's lock.
 */

#ifndef VPROF_CONTROL_STATE_H
#define VPROF_CONTROL_STATE_H

#include <limits.h>

#include "common/base/vprof_options.h"
#include "common/record/vprof_writer.h"
#include "vprof_backend.h"

/* What a capture is to hold. */
struct vprof_record_options {
   enum vprof_level level;
   enum vprof_timing timing;
   struct vprof_frame_range frames;
   uint64_t count;   /* it ends once a context has recorded this many frames; or 0 */
   uint64_t slow_ns; /* calls are kept only around frames that take longer; or 0 */
   bool counters;
};

enum vprof_slot {
   VPROF_SLOT_EXPERIMENT, /* of `diagnose --pid`, whose frames no other capture should get */
   VPROF_SLOT_CAPTURE,
   VPROF_SLOT_COUNT,
};

struct vprof_stub_choice {
   uint32_t set;
   uint64_t only_program;
};

struct vprof_stub_setting {
   struct vprof_stub_choice now, after_lease;
   const void *holder; /* the client whose lease they are under, or NULL */
};

struct vprof_control_capture {
   enum vprof_slot slot;
   struct vprof_writer *writer; /* NULL once it is over; the rest then says how it went */
   char path[PATH_MAX];
   struct vprof_record_options options;
   uint32_t contents;
   uint64_t only_program; /* of an experiment */
   uint64_t context;      /* in a VMM, the only one; or VPROF_NONE */
   const void *holder;    /* it stops when this client goes; or NULL */

   uint64_t stopped_ns, patience_ns; /* since when its contexts are to leave, or 0; and how long */
   uint64_t closing_ns;              /* since when its end is being written, or 0 */
   int error;                        /* a write's errno, or ETIMEDOUT */

   /* The backend keeps these. */
   uint64_t frames; /* the most that any context has recorded */
   bool undrained;
};

/* It starts as zeros. The backend fills in what its environment asks for, a capture included. */
extern struct vprof_control_state {
   const struct vprof_backend *backend;
   struct vprof_record_options defaults; /* for a `start` that does not say */
   bool has_own_experiment;              /* the program was started under one */
   uint32_t fixed_stubs;                 /* that no command switches off */

   struct vprof_stub_setting stubs; /* in a VMM, for the contexts to come */
   uint32_t contents;
   enum vprof_frame_on frame_on;
   bool watched;
   bool finished;
   uint32_t generation;
   struct vprof_control_capture captures[VPROF_SLOT_COUNT];
} vprof_control_state;

/* What is in force, once the captures have had their say. */
bool vprof_control_is_experimenting(void);
struct vprof_stub_choice vprof_control_stubs(void);
uint32_t vprof_control_contents(void);

/* To be called after any change. */
void vprof_control_publish(bool at_once);
/* As the backend's own, but only for this context, or with VPROF_NONE for all. */
bool vprof_control_next_context(struct vprof_context_status *context, uint64_t number);

/* The capture ends once its contexts have left, or have had this long to. */
void vprof_control_stop(struct vprof_control_capture *capture, uint64_t patience_ns);
bool vprof_control_is_patient(const struct vprof_control_capture *capture);
/* Returns true if it should be called again soon. */
bool vprof_control_tick(void);
/* Ends every capture, waiting a bounded time for the disk. None starts afterwards. */
void vprof_control_finish(void);

#endif
