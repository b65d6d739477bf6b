/* SPDX-License-Identifier: MIT */

#include "vprof_frame_timer.h"

#include "main/mtypes.h"

#include "vprof_mappings.h"

static void
begin_at(struct vprof_frame_timer *frame, const struct vprof_thread *thread, vprof_guest_time now)
{
   *frame = (struct vprof_frame_timer){
      .start = now,
      .record.number = frame->record.number,
      .unmappings = vprof_mappings_closed(),
      .thread = thread,
      .at_start = thread->totals,
   };
}

void
vprof_frame_timer_begin(struct vprof_frame_timer *frame)
{
   struct vprof_thread *thread = &vprof_thread;
   vprof_guest_time now = vprof_thread_now(thread);

   vprof_thread_end_gap(thread, now);
   begin_at(frame, thread, now);
}

static void
add_budget(struct vprof_frame_timer *frame, const struct vprof_thread_totals *to)
{
   const struct vprof_thread_totals *from = &frame->at_start;
   struct vprof_frame_record *record = &frame->record;
   uint64_t busy_ns[VPROF_CAUSE_COUNT];

   for (unsigned i = 0; i < VPROF_CAUSE_COUNT; i++) {
      busy_ns[i] = to->busy_ns[i] - from->busy_ns[i];
      record->driver_ns += i == VPROF_CAUSE_PRESENT ? 0 : busy_ns[i];
   }
   frame->rest.blocked_ns += to->blocked_ns - from->blocked_ns;
   frame->starved_ns += to->starved_ns - from->starved_ns;
   record->idle_ns += to->idle_ns - from->idle_ns;
   record->wait_ns += to->wait_ns - from->wait_ns;
   record->present_ns += busy_ns[VPROF_CAUSE_PRESENT];
   record->upload_ns += busy_ns[VPROF_CAUSE_UPLOAD];
   record->readback_ns += busy_ns[VPROF_CAUSE_READBACK];
   record->compile_ns += busy_ns[VPROF_CAUSE_COMPILE];
}

void
vprof_frame_timer_release(struct vprof_frame_timer *frame)
{
   struct vprof_thread *thread = &vprof_thread;

   if (frame->thread != thread)
      return;
   frame->released = vprof_thread_now(thread);
   vprof_thread_end_gap(thread, frame->released);
   frame->at_release = thread->totals;
}

void
vprof_frame_timer_take_over(struct vprof_frame_timer *frame, struct vprof_thread *thread,
                            vprof_guest_time now)
{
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

void
vprof_frame_timer_end(struct vprof_frame_timer *frame, struct vprof_other_threads *others,
                      struct vprof_stream *stream, const struct gl_context *gl)
{
   static const struct vprof_frame_rest_record no_rest;
   struct vprof_thread *thread = &vprof_thread;
   vprof_guest_time now = vprof_thread_now(thread);

   if (frame->thread != thread)
      vprof_frame_timer_take_over(frame, thread, now);
   vprof_thread_end_gap(thread, now);
   frame->record.duration_ns = vprof_minus(now.ns, frame->start.ns);
   frame->rest.unseen_uploads = vprof_mappings_open_since(frame->unmappings);
   add_budget(frame, &thread->totals);
   fill_size(&frame->record, gl);

   if (memcmp(&frame->rest, &no_rest, sizeof(no_rest)) != 0)
      vprof_note_frame_rest(stream, frame->rest);
   vprof_sleep_note(others, stream, &frame->record, frame->starved_ns, now);
   vprof_note_counted(stream, &frame->counted);
   vprof_put_frame(stream, now, frame->record);
   begin_at(frame, thread, now);
}
