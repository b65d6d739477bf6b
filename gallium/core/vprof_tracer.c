/* SPDX-License-Identifier: MIT */

#include "vprof_tracer.h"

#include <unistd.h>

#include "vprof_scope.h"

/* A stall this long always gets a backtrace. Shorter ones get one each time
 * they add up to the second figure, so that many small stalls are found too.
 */
#define LONG_STALL_NS      (1 * VPROF_MS)
#define BACKTRACE_EVERY_NS (5 * VPROF_MS)

/* A draw or a blit gets one this often, for the findings that a reader makes of those. The clock is
 * looked at once in a prime number of calls, so that it is not always the first draw after a pause.
 */
#define DRAW_BACKTRACE_NS (25 * VPROF_MS)
#define DRAW_STRIDE       31

/* A draw is in a quick run if it and the gap before it took no longer. */
#define QUICK_DRAW_NS (2 * VPROF_US)
#define UNTIMED_DRAWS 6

#define KIND_OF(kind, ...) VPROF_KIND_##kind

_Thread_local struct vprof_thread vprof_thread;

static const struct {
   const char *name;
   enum vprof_kind kind;
} functions[VPROF_FUNCTION_COUNT] = {
#define X(name, ...) {#name, KIND_OF(__VA_ARGS__, )},
   VPROF_FUNCTIONS(X)
#undef X
};
static_assert(VPROF_FUNCTION_COUNT <= VPROF_MAX_NAMES, "too many functions for the format");

void
vprof_function_record_names(struct vprof_stream *stream)
{
   for (unsigned i = 0; i < VPROF_FUNCTION_COUNT; i++)
      vprof_stream_name(stream, i, functions[i].kind, functions[i].name);
}

enum vprof_kind
vprof_function_kind(uint64_t function)
{
   return function < VPROF_FUNCTION_COUNT ? functions[function].kind : VPROF_KIND_STATE;
}

void
vprof_tracer_restate_names(struct vprof_tracer *tracer)
{
   static _Atomic uint64_t epochs;

   tracer->epoch = ++epochs;
   vprof_labels_forget(&tracer->labels);
   vprof_note_resume(vprof_tracer_stream(tracer),
                     (struct vprof_resume_record){tracer->frame.record.number, tracer->calls});
}

/* Tells the reader afresh what it has had no way to follow, as after dropped records. */
static void
restate(struct vprof_tracer *tracer)
{
   vprof_tracer_stream(tracer)->lost_context = false;
   tracer->frame_on.kind = VPROF_FRAME_ON_AUTO;
   vprof_tracer_restate_names(tracer);
   vprof_note_stubs(vprof_tracer_stream(tracer), tracer->stubs);
}

void
vprof_tracer_start(struct vprof_tracer *tracer, struct vprof_journal *journal,
                   enum vprof_level level, uint64_t calls)
{
   tracer->journal = journal;
   tracer->labels.stream = level >= VPROF_LEVEL_CALLS ? &journal->stream : NULL;
   tracer->calls = calls;
   tracer->run = (struct vprof_draw_run){0};
   tracer->overhead = (struct vprof_overhead){0};
   vprof_cpu_mark_take_cost_ns();
   memset(tracer->slow.sums, 0, sizeof(tracer->slow.sums));
   memset(tracer->slow.total_ns, 0, sizeof(tracer->slow.total_ns));
   restate(tracer);
   tracer->level = level;
   tracer->armed = true;
   vprof_frame_timer_begin(&tracer->frame);
}

void
vprof_tracer_stop(struct vprof_tracer *tracer)
{
   tracer->armed = false;
   tracer->level = VPROF_LEVEL_OFF;
   tracer->labels.stream = NULL;
   tracer->journal = NULL;
}

void
vprof_tracer_end_frame(struct vprof_tracer *tracer, struct vprof_frame_on_record ending)
{
   struct vprof_stream *stream = vprof_tracer_stream(tracer);

   if (memcmp(&ending, &tracer->frame_on, sizeof(ending)) != 0) {
      tracer->frame_on = ending;
      vprof_note_frame_on(stream, ending);
   }
   /* Without calls, nothing else says whose CPU samples are the frame's. */
   if (tracer->level < VPROF_LEVEL_CALLS && tracer->labels.thread != &vprof_thread) {
      tracer->labels.thread = &vprof_thread;
      vprof_note_thread(stream, (struct vprof_thread_record){.id = (uint64_t)gettid()});
   }
   stream->position = vprof_tagger_position(&tracer->tagger);
   vprof_slow_path_end_frame(tracer);
   tracer->overhead.total_ns += vprof_cpu_mark_take_cost_ns();
   tracer->frame.counted.guest_overhead_ns = vprof_overhead_take(&tracer->overhead, true);
   vprof_frame_timer_end(&tracer->frame, &tracer->other_threads, stream, tracer->labels.gl);
   vprof_stream_commit(stream);
   tracer->journal->header.has_frames = true;
   if (tracer->gpu_timer)
      vprof_gpu_timer_end_frame(tracer->gpu_timer);
   tracer->overhead.total_ns += vprof_guest_now().ns - tracer->frame.start.ns;
}

static enum vprof_cause
cause_of(enum vprof_kind kind)
{
   if (kind == VPROF_KIND_SHADER)
      return VPROF_CAUSE_COMPILE;
   return kind == VPROF_KIND_PRESENT || vprof_kind_is_ours(kind) ? VPROF_CAUSE_PRESENT
                                                                 : VPROF_CAUSE_NONE;
}

/* Between a map and its unmap in one GL call, Mesa copies the pixels. That is the transfer's work,
 * so it counts as part of the unmap.
 */
static bool
ends_copy(const struct vprof_tracer *tracer, enum vprof_function_id function,
          const struct vprof_scope *innermost)
{
   const struct vprof_scope *scope =
      function == VPROF_FUNCTION_texture_unmap ? vprof_scope_gl_call(innermost) : NULL;

   return scope && tracer->call.function == VPROF_FUNCTION_texture_map &&
          tracer->call.scope == scope && vprof_scope_cause(scope) != VPROF_CAUSE_NONE;
}

/* Moves the untimed draws' part of the gap that has just ended to the driver. */
static void
end_gap_of_run(struct vprof_draw_run *run, struct vprof_thread *thread, uint64_t gap_ns)
{
   if (run->untimed) {
      uint64_t driver_ns =
         vprof_min(run->untimed * run->duration_ns,
                   vprof_share(gap_ns, run->duration_ns, run->duration_ns + run->gap_ns));

      thread->totals.busy_ns[VPROF_CAUSE_NONE] += driver_ns;
      gap_ns = (gap_ns - driver_ns) / (run->untimed + 1);
   }
   *run = (struct vprof_draw_run){.gap_ns = gap_ns};
}

static inline void
start_call(struct vprof_tracer *tracer, struct vprof_thread *thread,
           enum vprof_function_id function)
{
   vprof_guest_time now = vprof_thread_now(thread);

   if (unlikely(tracer->frame.thread != thread))
      vprof_frame_timer_take_over(&tracer->frame, thread, now);
   if (unlikely(thread->scope) && ends_copy(tracer, function, thread->scope))
      now = thread->left_driver;
   if (tracer->level < VPROF_LEVEL_CALLS)
      end_gap_of_run(&tracer->run, thread, now.ns - thread->left_driver.ns);
   vprof_thread_end_gap(thread, now);

   tracer->armed = false;
   tracer->thread = thread;
   thread->active = tracer;
   tracer->call = (struct vprof_current_call){
      .function = function,
      .cause = cause_of(functions[function].kind),
      .queued_dwords = *tracer->tagger.queued_dwords,
      .start = now,
   };
   tracer->journal->header.function = function + 1;

   if (unlikely(thread->scope) && functions[function].kind != VPROF_KIND_CONTENTS) {
      tracer->call.scope = vprof_scope_gl_call(thread->scope);
      if (tracer->call.scope) {
         tracer->journal->header.activity = tracer->call.scope->activity;
         vprof_call_suggest_cause(&tracer->call, vprof_scope_cause(tracer->call.scope));
      }
   }
   if (unlikely(tracer->gpu_timer))
      vprof_gpu_timer_begin_call(tracer->gpu_timer, functions[function].kind, &tracer->call);
}

/* It is a call of our own, so that the wait is not taken for the program's. */
static __attribute__((noinline)) void
await_gpu_times(struct vprof_tracer *tracer, struct vprof_thread *thread)
{
   start_call(tracer, thread, VPROF_FUNCTION_gpu_timing);
   vprof_gpu_timer_await(tracer->gpu_timer);
   vprof_call_end(tracer);
}

void
vprof_call_start(struct vprof_tracer *tracer, struct vprof_thread *thread,
                 enum vprof_function_id function)
{
   if (unlikely(tracer->gpu_timer) &&
       vprof_gpu_timer_must_await(tracer->gpu_timer, functions[function].kind))
      await_gpu_times(tracer, thread);
   start_call(tracer, thread, function);
}

void
vprof_call_waited(struct vprof_tracer *tracer, vprof_guest_time from, vprof_guest_time to,
                  bool round_trip, enum vprof_request request)
{
   tracer->call.wait_ns += to.ns - from.ns;
   vprof_put_wait(
      vprof_tracer_stream(tracer), from,
      (struct vprof_wait_record){to.ns - from.ns, tracer->call.cause, round_trip, request});
}

/* A driver other than virgl does not say when it waits. Where its GPU is timed, a copy or a
 * dispatch that sleeps is taken to wait for that.
 */
static void
take_sleep_for_wait(struct vprof_tracer *tracer, vprof_guest_time now)
{
   struct vprof_current_call *call = &tracer->call;
   enum vprof_kind kind = functions[call->function].kind;
   uint64_t asleep_ns = call->blocked_ns;

   if (tracer->tagger.virgl || call->wait_ns || asleep_ns < VPROF_LONG_STRETCH_NS ||
       (kind != VPROF_KIND_TRANSFER && kind != VPROF_KIND_BLIT && kind != VPROF_KIND_DISPATCH))
      return;
   call->blocked_ns = 0;
   vprof_call_waited(tracer, (vprof_guest_time){now.ns - asleep_ns}, now, false,
                     VPROF_REQUEST_NONE);
}

static void
account(struct vprof_tracer *tracer, vprof_guest_time now)
{
   struct vprof_thread *thread = tracer->thread;
   struct vprof_current_call *call = &tracer->call;
   uint64_t duration_ns = now.ns - call->start.ns;

   /* Time off the CPU in here must not be taken for the program's next sleep. */
   if (call->wait_ns || duration_ns >= VPROF_LONG_STRETCH_NS) {
      uint64_t off_ns = vprof_min(duration_ns, vprof_cpu_mark_advance(&thread->mark, now.ns));

      call->blocked_ns = vprof_minus(off_ns, call->wait_ns);
      if (tracer->gpu_timer)
         take_sleep_for_wait(tracer, now);
      thread->totals.blocked_ns += call->blocked_ns;
      thread->totals.starved_ns += vprof_run_queue_add(&thread->run_queue, off_ns, false);
   }

   uint64_t wait_ns = call->cause == VPROF_CAUSE_PRESENT ? 0 : call->wait_ns;
   thread->totals.wait_ns += wait_ns;
   thread->totals.busy_ns[call->cause] += duration_ns - wait_ns;
   thread->left_driver = now;
}

uint64_t
vprof_tracer_note_stack(struct vprof_tracer *tracer)
{
   vprof_guest_time start = vprof_guest_now();

   vprof_backtrace_note(&tracer->recent_stacks, &tracer->labels.strings,
                        vprof_tracer_stream(tracer));

   uint64_t took_ns = vprof_guest_now().ns - start.ns;
   tracer->overhead.total_ns += took_ns;
   return took_ns;
}

static void
note_stall(struct vprof_tracer *tracer)
{
   tracer->wait_since_backtrace_ns += tracer->call.wait_ns;
   if (tracer->call.wait_ns >= LONG_STALL_NS ||
       tracer->wait_since_backtrace_ns >= BACKTRACE_EVERY_NS) {
      tracer->wait_since_backtrace_ns = 0;
      vprof_tracer_note_stack(tracer);
   }
}

static void
record(struct vprof_tracer *tracer, vprof_guest_time now)
{
   struct vprof_stream *stream = vprof_tracer_stream(tracer);
   struct vprof_current_call *call = &tracer->call;
   uint64_t queued_bytes = 0;

   if (unlikely(stream->lost_context))
      restate(tracer);

   stream->position = vprof_tagger_position(&tracer->tagger);
   if (unlikely(*tracer->tagger.queued_dwords != call->queued_dwords || call->submitted))
      queued_bytes = vprof_tagger_claim_transfer(&tracer->tagger, &stream->position);

   vprof_labels_note(&tracer->labels, call, functions[call->function].kind, tracer->thread);
   if (unlikely(call->wait_ns)) {
      note_stall(tracer);
   } else if (unlikely(now.ns > tracer->next_draw_stack_ns) && tracer->calls % DRAW_STRIDE == 0 &&
              (call->function == VPROF_FUNCTION_draw_vbo ||
               call->function == VPROF_FUNCTION_blit)) {
      tracer->next_draw_stack_ns = now.ns + DRAW_BACKTRACE_NS;
      vprof_tracer_note_stack(tracer);
   }

   /* As nearly every draw is. It encodes faster with its zeros known here. */
   if (likely(!(call->slow_path | call->wait_ns | call->cause | call->bytes | queued_bytes |
                call->extra_draws | call->blocked_ns) &&
              !call->scope)) {
      vprof_put_call(stream, call->start,
                     (struct vprof_call_record){.function = call->function,
                                                .duration_ns = now.ns - call->start.ns,
                                                .flags = call->flags});
      return;
   }

   vprof_put_call(stream, call->start,
                  (struct vprof_call_record){
                     .function = call->function,
                     .duration_ns = now.ns - call->start.ns,
                     .flags = call->flags,
                     .wait_ns = call->wait_ns,
                     .cause = call->cause,
                     .activity = vprof_call_activity(call),
                     .bytes = call->bytes,
                     .queued_bytes = queued_bytes,
                     .extra_draws = call->extra_draws,
                     .blocked_ns = call->blocked_ns,
                     .slow_path = call->slow_path,
                  });
}

/* An experiment records no calls. It needs these to follow a wait from one context into another. */
static void
record_if_stalled(struct vprof_tracer *tracer, vprof_guest_time now)
{
   struct vprof_stream *stream = vprof_tracer_stream(tracer);
   const struct vprof_current_call *call = &tracer->call;
   uint64_t duration_ns = now.ns - call->start.ns;

   if (!call->wait_ns && (!call->cause || duration_ns < VPROF_LONG_STRETCH_NS))
      return;
   stream->position = vprof_tagger_position(&tracer->tagger);
   vprof_note_thread(stream, (struct vprof_thread_record){.id = (uint64_t)gettid()});
   vprof_put_call(stream, call->start,
                  (struct vprof_call_record){call->function, duration_ns, .wait_ns = call->wait_ns,
                                             .cause = call->cause, .blocked_ns = call->blocked_ns,
                                             .slow_path = call->slow_path});
}

static void
commit(struct vprof_tracer *tracer)
{
   vprof_guest_time start = vprof_thread_now(tracer->thread);

   vprof_stream_commit(vprof_tracer_stream(tracer));
   tracer->overhead.total_ns += vprof_thread_now(tracer->thread).ns - start.ns;
}

static void
begin_run(struct vprof_tracer *tracer, vprof_guest_time now)
{
   struct vprof_draw_run *run = &tracer->run;

   run->duration_ns = now.ns - tracer->call.start.ns;
   if (tracer->call.function == VPROF_FUNCTION_draw_vbo && !tracer->call.slow_path &&
       tracer->tagger.virgl && !tracer->gpu_timer &&
       run->gap_ns + run->duration_ns <= QUICK_DRAW_NS)
      run->left = UNTIMED_DRAWS;
}

void
vprof_call_end(struct vprof_tracer *tracer)
{
   if (unlikely(tracer->gpu_timer))
      vprof_gpu_timer_end_call(tracer->gpu_timer, functions[tracer->call.function].kind,
                               &tracer->call);

   vprof_guest_time now = vprof_thread_now(tracer->thread);
   account(tracer, now);
   if (unlikely(tracer->call.slow_path | tracer->slow.depth))
      vprof_slow_path_end_call(tracer, now.ns - tracer->call.start.ns);
   if (tracer->level >= VPROF_LEVEL_CALLS)
      record(tracer, now);
   else if (tracer->stubs.round)
      record_if_stalled(tracer, now);
   if (tracer->level < VPROF_LEVEL_CALLS)
      begin_run(tracer, now);
   tracer->calls++;
   /* A longer one has read the CPU's clock, which is counted there. */
   if (!tracer->call.wait_ns && now.ns - tracer->call.start.ns < VPROF_LONG_STRETCH_NS)
      vprof_overhead_count(&tracer->overhead, &tracer->thread->clock, now.ns);

   /* Whatever the host has been sent is worth having if the program dies now. */
   if (tracer->call.submitted || vprof_stream_is_due(vprof_tracer_stream(tracer)))
      commit(tracer);

   tracer->journal->header.function = tracer->journal->header.activity = 0;
   tracer->thread->active = NULL;
   tracer->armed = true;
}

void
vprof_call_end_waiting(struct vprof_tracer *tracer)
{
   if (!tracer->tagger.virgl)
      vprof_call_waited(tracer, tracer->call.start, vprof_thread_now(tracer->thread), false,
                        VPROF_REQUEST_NONE);
   vprof_call_end(tracer);
}
