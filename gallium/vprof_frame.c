/* SPDX-License-Identifier: MIT */

#include "vprof_frame.h"

#include "main/mtypes.h"

#include "vprof_context.h"
#include "vprof_describe.h"

static void
begin_at(struct vprof_frame *frame, const struct vprof_thread *thread, vprof_guest_time now)
{
   *frame = (struct vprof_frame){
      .start = now,
      .record.number = frame->record.number,
      .thread = thread,
      .at_start = thread->totals,
   };
}

void
vprof_frame_begin(struct vprof_context *ctx)
{
   struct vprof_thread *thread = &vprof_thread;
   vprof_guest_time now = vprof_thread_now(thread);

   vprof_thread_end_gap(thread, now);
   begin_at(&ctx->frame, thread, now);
}

static void
add_budget(struct vprof_frame_record *record, const struct vprof_thread_totals *from,
           const struct vprof_thread_totals *to)
{
   uint64_t busy_ns[VPROF_CAUSE_COUNT];

   for (unsigned i = 0; i < VPROF_CAUSE_COUNT; i++) {
      busy_ns[i] = to->busy_ns[i] - from->busy_ns[i];
      record->driver_ns += i == VPROF_CAUSE_PRESENT ? 0 : busy_ns[i];
   }
   record->idle_ns += to->idle_ns - from->idle_ns;
   record->wait_ns += to->wait_ns - from->wait_ns;
   record->present_ns += busy_ns[VPROF_CAUSE_PRESENT];
   record->upload_ns += busy_ns[VPROF_CAUSE_UPLOAD];
   record->readback_ns += busy_ns[VPROF_CAUSE_READBACK];
   record->compile_ns += busy_ns[VPROF_CAUSE_COMPILE];
}

void
vprof_frame_release(struct vprof_context *ctx)
{
   struct vprof_thread *thread = &vprof_thread;

   if (ctx->level == VPROF_LEVEL_OFF || ctx->frame.thread != thread)
      return;
   ctx->frame.released = vprof_thread_now(thread);
   vprof_thread_end_gap(thread, ctx->frame.released);
   ctx->frame.at_release = thread->totals;
}

void
vprof_frame_take_over(struct vprof_context *ctx, struct vprof_thread *thread, vprof_guest_time now)
{
   struct vprof_frame *frame = &ctx->frame;
   uint64_t idle_before_ns = thread->totals.idle_ns;

   vprof_thread_end_gap(thread, now);
   if (frame->released.ns) {
      add_budget(&frame->record, &frame->at_start, &frame->at_release);
      frame->record.idle_ns += vprof_min(thread->totals.idle_ns - idle_before_ns,
                                         vprof_minus(now.ns, frame->released.ns));
   }
   frame->released.ns = 0;
   frame->thread = thread;
   frame->at_start = thread->totals;
}

/* The window's size, or for a program without one, that of what it draws to. */
static void
fill_size(struct vprof_frame_record *record, const struct gl_context *gl)
{
   const struct gl_framebuffer *fb = gl->WinSysDrawBuffer;

   if (!fb || !fb->Width)
      fb = gl->DrawBuffer;
   if (fb) {
      record->width = fb->Width;
      record->height = fb->Height;
   }
}

static void
record_frame(struct vprof_context *ctx)
{
   struct vprof_thread *thread = &vprof_thread;
   struct vprof_frame *frame = &ctx->frame;

   if (ctx->contents.chosen)
      vprof_contents_end_frame(ctx);

   vprof_guest_time now = vprof_thread_now(thread);
   if (frame->thread != thread)
      vprof_frame_take_over(ctx, thread, now);
   vprof_thread_end_gap(thread, now);
   frame->record.duration_ns = vprof_minus(now.ns, frame->start.ns);
   add_budget(&frame->record, &frame->at_start, &thread->totals);
   fill_size(&frame->record, ctx->gl);

   ctx->stream->position = vprof_link_position(&ctx->link);
   vprof_put_frame(ctx->stream, now, frame->record);
   vprof_session_end_frame(ctx);
   begin_at(frame, thread, now);
}

/* Lets the report suggest a boundary that the program does use. */
static void
note_other_boundary(struct vprof_context *ctx, enum vprof_frame_on kind)
{
   if (ctx->obeys && !(ctx->facts.boundaries_seen & BITFIELD_BIT(kind))) {
      ctx->facts.boundaries_seen |= BITFIELD_BIT(kind);
      vprof_describe_boundary(ctx->orders.recordings[VPROF_ROLE_CAPTURE], ctx, kind);
   }
}

void
vprof_frame_boundary(struct vprof_context *ctx, enum vprof_frame_on kind)
{
   if (kind != vprof_orders_frame_on()) {
      note_other_boundary(ctx, kind);
      vprof_context_follow(ctx);
      return;
   }

   if (ctx->level != VPROF_LEVEL_OFF) {
      vprof_switch_pace(ctx);
      record_frame(ctx);
   }
   vprof_context_next_frame(ctx);
}
