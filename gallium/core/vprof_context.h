/* SPDX-License-Identifier: MIT */

/* A wrapped context.
 *
 * The driver's own pipe_context has its function table replaced in place,
 * instead of being put inside another. Views and surfaces then keep their
 * owner, entry points that are not known here pass through, and the flushes
 * that the driver makes from inside other calls can be seen.
 */

#ifndef VPROF_CONTEXT_H
#define VPROF_CONTEXT_H

#include "pipe/p_context.h"
#include "util/list.h"

#include "common/record/vprof_boundary.h"
#include "common/record/vprof_stream.h"
#include "gallium/contents/vprof_contents.h"
#include "gallium/stubs/vprof_stub_state.h"
#include "vprof_backtrace.h"
#include "vprof_desired_state.h"
#include "vprof_functions.h"
#include "vprof_host_channel.h"
#include "vprof_labels.h"
#include "vprof_session.h"
#include "vprof_thread.h"

/* The outermost call in progress. What the driver calls from inside is part of it. */
struct vprof_current_call {
   enum vprof_function function;
   enum vprof_cause cause;
   enum vprof_reason reason; /* if it is a flush */
   uint32_t flags;
   uint32_t extra_draws;
   uint32_t queued_dwords; /* at its start */
   bool submitted;
   vprof_guest_time start;
   uint64_t wait_ns;
   uint64_t blocked_ns;
   uint64_t bytes;
   const struct vprof_scope *scope; /* the outermost that has a GL name */
   const struct pipe_resource *resource;
};

struct vprof_current_frame {
   vprof_guest_time start;
   struct vprof_frame_record record; /* the counts so far */
   uint64_t blocked_ns;
   uint64_t unmappings;                 /* see vprof_mappings.h; at its start */
   const struct vprof_thread *thread;   /* only ever compared */
   struct vprof_thread_totals at_start; /* of that thread */

   /* When that thread last let go of the context, or 0; and its totals then. */
   vprof_guest_time released;
   struct vprof_thread_totals at_release;
};

/* What other threads may read of a context, under the process's lock. */
struct vprof_context_info {
   unsigned index; /* among the process's GL contexts */
   const char *api, *transport;
   char renderer[128];
   const void *share_group; /* only ever compared */

   _Atomic uint64_t frames, last_frame_ns;
   _Atomic uint32_t generation;              /* of the orders that are in effect */
   _Atomic uint32_t boundaries_seen;         /* a bit for each kind that was not the chosen one */
   _Atomic(struct vprof_live_stats *) board; /* NULL until its frames are first metered */
};

struct vprof_context {
   bool stubbing; /* all that an idle stub tests */
   bool armed;    /* recording, and not inside a call: all that an idle hook tests */
   enum vprof_level level;
   uint64_t work;               /* draws, clears, blits and dispatches, recorded or not */
   struct vprof_thread *thread; /* during a call */
   struct vprof_current_call call;
   struct vprof_current_frame frame;
   struct vprof_host_channel link;
   struct vprof_stream *stream; /* while recording */
   uint64_t calls;              /* that have been timed for it */
   struct vprof_contents contents;

   struct pipe_context *pipe;
   struct gl_context *gl; /* NULL in the driver's own contexts, which are never recorded */
   struct list_head in_process;
   uint64_t id;
   struct vprof_context_info facts;
   bool obeys; /* it is a GL context of this process, set up and not finished */
   struct vprof_desired_state orders;
   struct vprof_session session;
   struct vprof_hud *hud; /* NULL unless the HUD shows our counters */
   bool signals_end_of_frame;
   struct vprof_boundary_finder finder;
   uint64_t swaps;
   uint64_t work_before_transfer; /* Mesa's own blits and draws for it do not count */
   bool maps_to_read;             /* in the glMapBuffer that is in progress */
   uint64_t wait_since_backtrace_ns;
   struct vprof_recent_stacks recent_stacks;

   struct pipe_context real; /* only the function pointers are valid */
   struct vprof_stubs stubs;
   struct vprof_labels labels;
};

/* Leaves the context unwrapped if there is no memory. */
void vprof_context_wrap(struct pipe_context *pipe);

/* Counts a frame, and takes up any new orders for the next. */
void vprof_context_next_frame(struct vprof_context *ctx);
/* Between calls, since a context may end no frames at all. */
void vprof_context_follow(struct vprof_context *ctx);
/* Stops for good, and hands over all records, the host's too. Calls the driver. */
void vprof_context_finish(struct vprof_context *ctx);
/* Stops for good, touching nothing: for a context inherited through fork(). */
void vprof_context_disown(struct vprof_context *ctx);

/* The calling thread's current context, unless another thread drives it too. */
struct vprof_context *vprof_context_current(void);

#endif
