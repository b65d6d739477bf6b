/* SPDX-License-Identifier: MIT */

/* Accounts for the time of the frame that is being recorded. */

#ifndef VPROF_FRAME_TIMER_H
#define VPROF_FRAME_TIMER_H

#include "common/record/vprof_stream.h"
#include "vprof_thread.h"

struct gl_context;

struct vprof_frame_timer {
   vprof_guest_time start;
   struct vprof_frame_record record;    /* its number, and the counts so far */
   struct vprof_frame_rest_record rest; /* those that a frame seldom has */
   struct vprof_metrics counted;        /* those that have a counter's number */
   uint64_t starved_ns;
   uint64_t unmappings;                 /* see vprof_mappings.h; at its start */
   const struct vprof_thread *thread;   /* only ever compared */
   struct vprof_thread_totals at_start; /* of that thread */

   /* When that thread last let go of the context, or 0; and its totals then. */
   vprof_guest_time released;
   struct vprof_thread_totals at_release;
};

/* Starts the clock of the first recorded frame. */
void vprof_frame_timer_begin(struct vprof_frame_timer *frame);
/* Records it, and starts the clock of the next. The caller numbers that. */
void vprof_frame_timer_end(struct vprof_frame_timer *frame, struct vprof_other_threads *others,
                           struct vprof_stream *stream, const struct gl_context *gl);

/* A frame that passes from thread to thread is accounted to each while it holds the context. */
void vprof_frame_timer_release(struct vprof_frame_timer *frame);
void vprof_frame_timer_take_over(struct vprof_frame_timer *frame, struct vprof_thread *thread,
                                 vprof_guest_time now);

#endif
