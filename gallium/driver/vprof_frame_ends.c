/* SPDX-License-Identifier: MIT */

#include "vprof_frame_ends.h"

#include "main/mtypes.h"

#include "gallium/core/vprof_describe.h"
#include "vprof_context.h"

/* Its other contexts are then workers, with no frames of their own. */
static atomic_bool process_swaps;

/* Returns NULL if it has no capture. */
static struct vprof_stream *
begin_notes(const struct vprof_context *ctx)
{
   return ctx->started
             ? vprof_describe_begin(ctx->desired.recordings[VPROF_ROLE_CAPTURE], &ctx->info)
             : NULL;
}

/* Lets the report suggest a boundary that the program does use. */
static void
note_other_boundary(struct vprof_context *ctx, enum vprof_frame_on kind)
{
   if (!ctx->started || ctx->info.boundaries_seen & BITFIELD_BIT(kind))
      return;
   ctx->info.boundaries_seen |= BITFIELD_BIT(kind);

   struct vprof_stream *notes = begin_notes(ctx);
   if (notes) {
      vprof_note_boundary(notes, (struct vprof_boundary_record){kind});
      vprof_describe_end(notes);
   }
}

/* Contents are labelled with their frame as they are taken, and a range from frame 0 is over before
 * a wrong guess is found out. Neither is risked where a swap is likely.
 */
static bool
may_guess(const struct vprof_context *ctx)
{
   const struct vprof_recording *capture = ctx->desired.recordings[VPROF_ROLE_CAPTURE];
   const struct gl_framebuffer *window = ctx->gl ? ctx->gl->WinSysDrawBuffer : NULL;
   bool from_start =
      capture && !capture->options.frames.first && capture->options.frames.last != UINT64_MAX;

   return ctx->started && !process_swaps && !vprof_thread.swap_depth &&
          !((ctx->desired.contents || from_start) && window && window->Visual.doubleBufferMode);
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
             ? vprof_boundary_find(&ctx->ends.finder, kind, ctx->ends.work)
             : VPROF_BOUNDARY_NONE;
}

bool
vprof_frame_ends_are_guessed(const struct vprof_frame_ends *ends)
{
   return vprof_desired_state_frame_on() == VPROF_FRAME_ON_AUTO && !ends->finder.swaps;
}

/* Numbers the frames afresh. */
static void
restart(struct vprof_context *ctx)
{
   bool records = ctx->tracer.level != VPROF_LEVEL_OFF;
   struct vprof_stream *stream = records ? vprof_tracer_stream(&ctx->tracer) : begin_notes(ctx);

   ctx->tracer.frame.record.number = 0;
   ctx->attachment.frames = 0;
   if (stream)
      vprof_note_restart(stream, (struct vprof_restart_record){0});
   if (stream && !records)
      vprof_describe_end(stream);
}

static void
reach_boundary(struct vprof_context *ctx, enum vprof_frame_on kind, bool off_screen)
{
   enum vprof_boundary found = find_boundary(ctx, kind);

   ctx->ends.swaps += kind == VPROF_FRAME_ON_SWAP;
   if (found == VPROF_BOUNDARY_NONE) {
      note_other_boundary(ctx, kind);
      if (kind != VPROF_FRAME_ON_READBACK)
         vprof_context_follow(ctx);
      return;
   }

   if (found == VPROF_BOUNDARY_FIRST_FRAME)
      restart(ctx);
   if (ctx->tracer.level != VPROF_LEVEL_OFF &&
       vprof_frame_range_has(ctx->attachment.recording->options.frames,
                             ctx->tracer.frame.record.number)) {
      vprof_stubs_pace(&ctx->stubs, vprof_experiment_paces(kind, off_screen));
      if (ctx->contents.chosen)
         vprof_contents_end_frame(&ctx->contents);
      vprof_tracer_end_frame(&ctx->tracer, (struct vprof_frame_on_record){kind, off_screen});
      vprof_attachment_end_frame(&ctx->attachment);
   } else if (found == VPROF_BOUNDARY_FIRST_FRAME && ctx->started) {
      /* It joined for a wrong guess, and must begin afresh if frame 1 is wanted. */
      vprof_context_leave(ctx);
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
