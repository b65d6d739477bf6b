/* SPDX-License-Identifier: MIT */

#include "vprof_call.h"

#include "gallium/driver/vprof_scope.h"
#include "gallium/vprof_hooks.h"
#include "vprof_backtrace.h"
#include "vprof_frame.h"

/* A stall this long always gets a backtrace. Shorter ones get one each time
 * they add up to the second figure, so that many small stalls are found too.
 */
#define LONG_STALL_NS      (1 * VPROF_MS)
#define BACKTRACE_EVERY_NS (5 * VPROF_MS)

#define KIND_OF(kind, ...) VPROF_KIND_##kind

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
vprof_call_name_functions(struct vprof_stream *stream)
{
   for (unsigned i = 0; i < VPROF_FUNCTION_COUNT; i++)
      vprof_stream_name(stream, i, functions[i].kind, functions[i].name);
}

enum vprof_kind
vprof_call_kind(uint64_t function)
{
   return function < VPROF_FUNCTION_COUNT ? functions[function].kind : VPROF_KIND_STATE;
}

static enum vprof_cause
cause_of(enum vprof_kind kind)
{
   if (kind == VPROF_KIND_SHADER)
      return VPROF_CAUSE_COMPILE;
   return kind == VPROF_KIND_PRESENT || vprof_kind_is_ours(kind) ? VPROF_CAUSE_PRESENT
                                                                 : VPROF_CAUSE_NONE;
}

void
vprof_call_start(struct vprof_context *ctx, struct vprof_thread *thread,
                 enum vprof_function function)
{
   vprof_guest_time now = vprof_thread_now(thread);

   if (unlikely(ctx->frame.thread != thread))
      vprof_frame_take_over(ctx, thread, now);
   vprof_thread_end_gap(thread, now);

   ctx->armed = false;
   ctx->thread = thread;
   thread->active = ctx;
   ctx->call = (struct vprof_current_call){
      .function = function,
      .cause = cause_of(functions[function].kind),
      .queued_dwords = *ctx->link.queued_dwords,
      .start = now,
   };
   ctx->session.journal->header.function = function + 1;

   if (unlikely(thread->scope) && function != VPROF_FUNCTION_contents) {
      ctx->call.scope = vprof_scope_gl_call(thread->scope);
      if (ctx->call.scope) {
         ctx->session.journal->header.activity = ctx->call.scope->activity;
         vprof_call_suggest_cause(ctx, vprof_scope_cause(ctx->call.scope));
      }
   }
}

void
vprof_call_waited(struct vprof_context *ctx, vprof_guest_time from, vprof_guest_time to,
                  bool round_trip)
{
   ctx->call.wait_ns += to.ns - from.ns;
   vprof_put_wait(ctx->stream, from,
                  (struct vprof_wait_record){to.ns - from.ns, ctx->call.cause, round_trip});
}

static void
account(struct vprof_context *ctx, vprof_guest_time now)
{
   struct vprof_thread *thread = ctx->thread;
   struct vprof_current_call *call = &ctx->call;
   uint64_t duration_ns = now.ns - call->start.ns;
   uint64_t wait_ns = call->cause == VPROF_CAUSE_PRESENT ? 0 : call->wait_ns;

   thread->totals.wait_ns += wait_ns;
   thread->totals.busy_ns[call->cause] += duration_ns - wait_ns;
   thread->left_driver = now;

   /* Time off the CPU in here must not be taken for the program's next sleep. */
   if (call->wait_ns || duration_ns >= VPROF_LONG_STRETCH_NS) {
      uint64_t off_ns = vprof_min(duration_ns, vprof_cpu_mark_advance(&thread->mark, now.ns));

      call->blocked_ns = vprof_minus(off_ns, call->wait_ns);
      thread->totals.blocked_ns += call->blocked_ns;
   }
}

static void
note_stall(struct vprof_context *ctx)
{
   ctx->wait_since_backtrace_ns += ctx->call.wait_ns;
   if (ctx->call.wait_ns >= LONG_STALL_NS || ctx->wait_since_backtrace_ns >= BACKTRACE_EVERY_NS) {
      vprof_guest_time start = vprof_thread_now(ctx->thread);

      ctx->wait_since_backtrace_ns = 0;
      vprof_backtrace_note(ctx);
      ctx->session.overhead.total_ns += vprof_thread_now(ctx->thread).ns - start.ns;
   }
}

static void
record(struct vprof_context *ctx, vprof_guest_time now)
{
   struct vprof_stream *stream = ctx->stream;
   struct vprof_current_call *call = &ctx->call;
   uint64_t queued_bytes = 0;

   if (unlikely(stream->lost_context))
      vprof_session_restate(ctx);

   stream->position = vprof_host_channel_position(&ctx->link);
   if (unlikely(*ctx->link.queued_dwords != call->queued_dwords || call->submitted))
      queued_bytes = vprof_host_channel_claim_transfer(ctx, &stream->position);

   vprof_labels_note(ctx, functions[call->function].kind);
   if (unlikely(call->wait_ns))
      note_stall(ctx);

   /* As nearly every draw is. It encodes faster with its zeros known here. */
   if (likely(!(call->flags | call->wait_ns | call->cause | call->bytes | queued_bytes |
                call->extra_draws | call->blocked_ns) &&
              !call->scope)) {
      vprof_put_call(stream, call->start,
                     (struct vprof_call_record){.function = call->function,
                                                .duration_ns = now.ns - call->start.ns});
      return;
   }

   vprof_put_call(stream, call->start,
                  (struct vprof_call_record){
                     .function = call->function,
                     .duration_ns = now.ns - call->start.ns,
                     .flags = call->flags,
                     .wait_ns = call->wait_ns,
                     .cause = call->cause,
                     .activity = call->scope ? call->scope->activity : VPROF_ACTIVITY_NONE,
                     .bytes = call->bytes,
                     .queued_bytes = queued_bytes,
                     .extra_draws = call->extra_draws,
                     .blocked_ns = call->blocked_ns,
                  });
}

void
vprof_call_end(struct vprof_context *ctx)
{
   vprof_guest_time now = vprof_thread_now(ctx->thread);

   account(ctx, now);
   if (ctx->level >= VPROF_LEVEL_CALLS)
      record(ctx, now);
   ctx->calls++;
   if (!ctx->call.wait_ns)
      vprof_overhead_count(&ctx->session.overhead, &ctx->thread->clock, now.ns);

   /* Whatever the host has been sent is worth having if the program dies now. */
   if (ctx->call.submitted)
      vprof_stream_commit(ctx->stream);
   else
      vprof_stream_break(ctx->stream);

   ctx->session.journal->header.function = ctx->session.journal->header.activity = 0;
   ctx->thread->active = NULL;
   ctx->armed = true;
}

void
vprof_call_end_waiting(struct vprof_context *ctx)
{
   if (!ctx->link.virgl)
      vprof_call_waited(ctx, ctx->call.start, vprof_thread_now(ctx->thread), false);
   vprof_call_end(ctx);
}
