/* SPDX-License-Identifier: MIT */

#include "vprof_frame.h"

#include "main/mtypes.h"

#include "vprof_context.h"
#include "vprof_describe.h"
#include "vprof_mappings.h"

/* Its other contexts are then workers, with no frames of their own. */
static atomic_bool process_swaps;

static void
begin_at(struct vprof_current_frame *frame, const struct vprof_thread *thread, vprof_guest_time now)
{
   *frame = (struct vprof_current_frame){
      .start = now,
      .record.number = frame->record.number,
      .unmappings = vprof_mappings_closed(),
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
add_budget(struct vprof_current_frame *frame, const struct vprof_thread_totals *to)
{
   const struct vprof_thread_totals *from = &frame->at_start;
   struct vprof_frame_record *record = &frame->record;
   uint64_t busy_ns[VPROF_CAUSE_COUNT];

   for (unsigned i = 0; i < VPROF_CAUSE_COUNT; i++) {
      busy_ns[i] = to->busy_ns[i] - from->busy_ns[i];
      record->driver_ns += i == VPROF_CAUSE_PRESENT ? 0 : busy_ns[i];
   }
   frame->blocked_ns += to->blocked_ns - from->blocked_ns;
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
   struct vprof_current_frame *frame = &ctx->frame;
   uint64_t idle_before_ns = thread->totals.idle_ns;

   vprof_thread_end_gap(thread, now);
   if (frame->released.ns) {
      add_budget(frame, &frame->at_release);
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
   struct vprof_current_frame *frame = &ctx->frame;

   if (ctx->contents.chosen)
      vprof_contents_end_frame(ctx);

   vprof_guest_time now = vprof_thread_now(thread);
   if (frame->thread != thread)
      vprof_frame_take_over(ctx, thread, now);
   vprof_thread_end_gap(thread, now);
   frame->record.duration_ns = vprof_minus(now.ns, frame->start.ns);
   add_budget(frame, &thread->totals);
   fill_size(&frame->record, ctx->gl);

   ctx->stream->position = vprof_host_channel_position(&ctx->link);
   struct vprof_frame_rest_record rest = {frame->blocked_ns,
                                          vprof_mappings_open_since(frame->unmappings)};
   if (rest.blocked_ns || rest.unseen_uploads)
      vprof_note_frame_rest(ctx->stream, rest);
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

/* Contents are labelled with their frame as they are taken, and a range from frame 0 is over before
 * a wrong guess is found out. Neither is risked where a swap is likely.
 */
static bool
may_guess(const struct vprof_context *ctx)
{
   const struct vprof_recording *capture = ctx->orders.recordings[VPROF_ROLE_CAPTURE];
   const struct gl_framebuffer *window = ctx->gl ? ctx->gl->WinSysDrawBuffer : NULL;
   bool from_start =
      capture && !capture->terms.frames.first && capture->terms.frames.last != UINT64_MAX;

   return ctx->obeys && !process_swaps && !vprof_thread.swap_depth &&
          !((ctx->orders.contents || from_start) && window && window->Visual.doubleBufferMode);
}

static enum vprof_boundary
find_boundary(struct vprof_context *ctx, enum vprof_frame_on kind)
{
   enum vprof_frame_on chosen = vprof_desired_state_frame_on();

   if (chosen != VPROF_FRAME_ON_AUTO)
      return kind == chosen ? VPROF_BOUNDARY_FRAME : VPROF_BOUNDARY_NONE;
   if (kind == VPROF_FRAME_ON_SWAP && !process_swaps)
      process_swaps = true;
   return kind == VPROF_FRAME_ON_SWAP || may_guess(ctx)
             ? vprof_boundary_find(&ctx->finder, kind, ctx->work)
             : VPROF_BOUNDARY_NONE;
}

bool
vprof_frame_is_guessed(const struct vprof_context *ctx)
{
   return vprof_desired_state_frame_on() == VPROF_FRAME_ON_AUTO && !ctx->finder.swaps;
}

static void
restart(struct vprof_context *ctx)
{
   ctx->frame.record.number = 0;
   ctx->session.frames = 0;
   if (ctx->level != VPROF_LEVEL_OFF)
      vprof_note_restart(ctx->stream, (struct vprof_restart_record){0});
   else if (ctx->obeys)
      vprof_describe_restart(ctx->orders.recordings[VPROF_ROLE_CAPTURE], ctx);
}

static void
note_frame_on(struct vprof_context *ctx, struct vprof_frame_on_record ending)
{
   if (memcmp(&ending, &ctx->session.frame_on, sizeof(ending)) != 0) {
      ctx->session.frame_on = ending;
      vprof_note_frame_on(ctx->stream, ending);
   }
}

static void
reach_boundary(struct vprof_context *ctx, enum vprof_frame_on kind, bool off_screen)
{
   enum vprof_boundary found = find_boundary(ctx, kind);

   ctx->swaps += kind == VPROF_FRAME_ON_SWAP;
   if (found == VPROF_BOUNDARY_NONE) {
      note_other_boundary(ctx, kind);
      if (kind != VPROF_FRAME_ON_READBACK)
         vprof_context_follow(ctx);
      return;
   }

   if (found == VPROF_BOUNDARY_FIRST_FRAME)
      restart(ctx);
   if (ctx->level != VPROF_LEVEL_OFF &&
       vprof_frame_range_has(ctx->session.recording->terms.frames, ctx->frame.record.number)) {
      vprof_stub_state_pace(ctx, off_screen || kind == VPROF_FRAME_ON_FLUSH);
      note_frame_on(ctx, (struct vprof_frame_on_record){kind, off_screen});
      record_frame(ctx);
   } else if (found == VPROF_BOUNDARY_FIRST_FRAME && ctx->obeys) {
      /* It joined for a wrong guess, and must begin afresh if frame 1 is wanted. */
      vprof_session_leave(ctx);
   }
   vprof_context_next_frame(ctx);
}

void
vprof_frame_boundary(struct vprof_context *ctx, enum vprof_frame_on kind)
{
   reach_boundary(ctx, kind, false);
}

void
vprof_frame_off_screen_swap(struct vprof_context *ctx)
{
   reach_boundary(ctx, VPROF_FRAME_ON_SWAP, true);
}
