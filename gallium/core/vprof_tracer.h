/* SPDX-License-Identifier: MIT */

/* Times one context's calls and frames, and records them. This is the hot path.
 *
 * It runs on the context's own thread, and knows nothing of where its records go.
 */

#ifndef VPROF_TRACER_H
#define VPROF_TRACER_H

#include "common/record/vprof_journal.h"
#include "common/record/vprof_overhead.h"
#include "vprof_backtrace.h"
#include "vprof_frame_timer.h"
#include "vprof_gpu_timer.h"
#include "vprof_labels.h"
#include "vprof_slow_path_timer.h"
#include "vprof_tagger.h"

/* Where calls are not recorded, only one draw in several of a quick run is timed. The others are
 * taken to be like it. One that flushes or waits is no loss: that is then a call of its own.
 */
struct vprof_draw_run {
   unsigned left, untimed;       /* may go, and have gone, since the last call that was timed */
   uint64_t gap_ns, duration_ns; /* before that call, and of it */
};

struct vprof_tracer {
   bool armed; /* recording, and not inside a call: all that an idle hook tests */
   enum vprof_level level;
   struct vprof_thread *thread; /* during a call */
   struct vprof_current_call call;
   struct vprof_frame_timer frame;
   struct vprof_tagger tagger;
   struct vprof_gpu_timer *gpu_timer; /* only where no host times the GPU */

   /* While recording. */
   struct vprof_journal *journal;
   uint64_t calls;
   struct vprof_draw_run run;
   struct vprof_overhead overhead;
   uint64_t wait_since_backtrace_ns;
   uint64_t next_draw_stack_ns, next_made_stack_ns; /* when such a backtrace is next due */
   uint64_t epoch; /* no other's; it changes when the reader must be told everything again */
   struct vprof_frame_on_record frame_on; /* as last stated */
   struct vprof_stubs_record stubs;       /* those in force, for stating again */

   struct vprof_labels labels;
   struct vprof_slow_path_timer slow;
   struct vprof_recent_stacks recent_stacks;
   struct vprof_other_threads other_threads;
};

/* Records into the journal's stream, numbering its calls on from `calls`. */
void vprof_tracer_start(struct vprof_tracer *tracer, struct vprof_journal *journal,
                        enum vprof_level level, uint64_t calls);
void vprof_tracer_stop(struct vprof_tracer *tracer);
/* Lets a reader begin here: it is given every name again. */
void vprof_tracer_restate_names(struct vprof_tracer *tracer);
void vprof_tracer_end_frame(struct vprof_tracer *tracer, struct vprof_frame_on_record ending);

/* While recording. */
static inline struct vprof_stream *
vprof_tracer_stream(const struct vprof_tracer *tracer)
{
   return &tracer->journal->stream;
}

/* Records where in the program the thread is. Returns how long that took. */
uint64_t vprof_tracer_note_stack(struct vprof_tracer *tracer);

/* The thread is the caller's own, which in a shared library takes a call to find. */
void vprof_call_start(struct vprof_tracer *tracer, struct vprof_thread *thread,
                      enum vprof_function_id function);

/* Returns true if the call is being timed, and then vprof_call_end() must follow. */
static inline bool
vprof_call_begin(struct vprof_tracer *tracer, enum vprof_function_id function)
{
   if (!tracer->armed)
      return false;
   vprof_call_start(tracer, &vprof_thread, function);
   return true;
}

/* Returns true if a plain draw on this thread is to go untimed, and counts it. */
static inline bool
vprof_call_skip_draw(struct vprof_tracer *tracer, const struct vprof_thread *thread)
{
   if (!tracer->run.left || thread->scope || tracer->frame.thread != thread)
      return false;
   tracer->run.left--;
   tracer->run.untimed++;
   tracer->calls++;
   tracer->frame.record.draws++;
   return true;
}

/* The call in progress spent this stretch waiting for the host or the GPU. */
void vprof_call_waited(struct vprof_tracer *tracer, vprof_guest_time from, vprof_guest_time to,
                       bool round_trip, enum vprof_request request);

void vprof_call_end(struct vprof_tracer *tracer);
/* Ends a call that exists only to wait. A driver other than virgl does not say
 * which part of it was the wait, so there all of it counts.
 */
void vprof_call_end_waiting(struct vprof_tracer *tracer);

#endif
