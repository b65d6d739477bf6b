/* SPDX-License-Identifier: MIT */

#include "vprof_session.h"

#include "common/base/vprof_log.h"
#include "common/meter/vprof_live_meter.h"
#include "gallium/driver/vprof_entry_points.h"
#include "vprof_call.h"
#include "vprof_describe.h"
#include "vprof_frame.h"

static void
restate_names(struct vprof_context *ctx)
{
   vprof_labels_forget(&ctx->labels);
   vprof_note_resume(ctx->stream,
                     (struct vprof_resume_record){ctx->frame.record.number, ctx->calls});
}

void
vprof_session_restate(struct vprof_context *ctx)
{
   ctx->stream->lost_context = false;
   ctx->session.frame_on.kind = VPROF_FRAME_ON_AUTO;
   restate_names(ctx);
   vprof_stub_state_note(ctx);
}

void
vprof_session_end_frame(struct vprof_context *ctx)
{
   struct vprof_session *session = &ctx->session;
   struct vprof_recording *recording = session->recording;
   uint64_t overhead_ns;

   vprof_stream_commit(ctx->stream);
   session->journal->header.has_frames = true;
   vprof_recording_count(recording, ++session->frames);
   if (vprof_overhead_end_frame(&session->overhead, &overhead_ns))
      vprof_describe_overhead(recording, ctx, overhead_ns);
   /* The HUD waits only a few frames for its figures. */
   if (ctx->hud)
      vprof_writer_nudge(recording->writer);
}

static void
set_feed(struct vprof_session *session, struct vprof_tap *feed)
{
   vprof_writer_tap(session->recording->writer, session->id, feed);
   vprof_live_meter_destroy(session->feed);
   session->feed = feed;
}

static void
add_feed(struct vprof_context *ctx)
{
   struct vprof_session *session = &ctx->session;
   struct vprof_live_meter_plan plan = {
      .stream = session->id,
      .kind_of = vprof_call_kind,
      .has_host = vprof_host_channel_host_answers(&ctx->link),
      .timing = vprof_host_channel_host_timing(&ctx->link),
      .slow_ns = session->slow_ns,
      .board = ctx->facts.board ? ctx->facts.board : vprof_live_stats_create(),
   };
   struct vprof_tap *feed = plan.board ? vprof_live_meter_create(&plan) : NULL;

   ctx->facts.board = plan.board;
   if (!feed) {
      VPROF_WARN_ONCE("out of memory; frames are not metered as they come");
      return;
   }
   set_feed(session, feed);
   if (plan.has_host)
      vprof_host_channel_compare_clocks(ctx);
   ctx->stream->position = vprof_host_channel_position(&ctx->link);
}

/* The HUD's own work can be told from the program's only call by call. */
static enum vprof_level
choose_level(struct vprof_context *ctx, const struct vprof_recording *recording)
{
   const struct vprof_record_options *terms = &recording->terms;
   struct vprof_session *session = &ctx->session;

   session->timing = terms->timing;
   session->slow_ns = terms->slow_ns;
   if (terms->level != VPROF_LEVEL_FRAMES || !ctx->hud || ctx->orders.experiment)
      return terms->level;

   session->slow_ns = UINT64_MAX;
   if (session->timing == VPROF_TIMING_AUTO)
      session->timing = VPROF_TIMING_PASS;
   return VPROF_LEVEL_CALLS;
}

static void
join(struct vprof_context *ctx, struct vprof_recording *recording)
{
   struct vprof_session *session = &ctx->session;
   enum vprof_level level = choose_level(ctx, recording);

   session->recording = vprof_recording_hold(recording);
   session->id = ctx->id ^ recording->salt;
   session->frames = 0;
   session->overhead = (struct vprof_overhead){0};
   ctx->calls = session->id == session->last_capture ? session->last_capture_calls : 0;

   session->journal = vprof_journal_create(session->id, recording->role == VPROF_ROLE_CAPTURE);
   session->source = session->journal
                        ? vprof_writer_attach_journal(recording->writer, session->journal, NULL)
                        : NULL;
   if (!session->source) {
      VPROF_WARN_ONCE("out of memory; a context is not recorded");
      return;
   }
   session->journal->header.whole = !session->slow_ns;
   ctx->stream = &session->journal->stream;
   vprof_stream_init(ctx->stream, VPROF_LANE_GUEST, vprof_source_sink, session->source);

   if (level == VPROF_LEVEL_ALL)
      vprof_entry_points_hook_state(ctx->pipe, true);
   vprof_host_channel_start(ctx, level);
   if (session->slow_ns || ctx->orders.metered)
      add_feed(ctx);
   vprof_session_restate(ctx);
   ctx->level = level;
   ctx->armed = true;
   vprof_frame_begin(ctx);
}

void
vprof_session_leave(struct vprof_context *ctx)
{
   struct vprof_session *session = &ctx->session;
   struct vprof_recording *recording = session->recording;

   if (!recording)
      return;

   if (session->source) {
      if (vprof_host_channel_has_unsent(&ctx->link))
         ctx->pipe->flush(ctx->pipe, NULL, 0);
      vprof_contents_set(ctx, 0);
      if (ctx->level == VPROF_LEVEL_ALL)
         vprof_entry_points_hook_state(ctx->pipe, false);
      ctx->armed = false;
      ctx->level = VPROF_LEVEL_OFF;
      vprof_host_channel_stop(ctx);
      vprof_stream_commit(ctx->stream);
      vprof_writer_detach(recording->writer, session->source);
      session->journal->header.whole &= !vprof_writer_error(recording->writer);
   }
   if (recording->role == VPROF_ROLE_CAPTURE) {
      session->last_capture = session->id;
      session->last_capture_calls = ctx->calls;
   }

   vprof_live_meter_destroy(session->feed);
   vprof_journal_destroy(session->journal);
   session->journal = NULL;
   ctx->stream = NULL;
   session->feed = NULL;
   session->source = NULL;
   session->recording = NULL;
   if (recording->ending)
      recording->left = true;
   vprof_recording_release(recording);
}

static void
go_on(struct vprof_context *ctx)
{
   struct vprof_session *session = &ctx->session;

   if (session->slow_ns) {
      restate_names(ctx);
   } else if (ctx->orders.metered && !session->feed) {
      add_feed(ctx);
      restate_names(ctx);
   } else if (!ctx->orders.metered && session->feed) {
      set_feed(session, NULL);
   }
}

void
vprof_session_update(struct vprof_context *ctx)
{
   struct vprof_recording *wanted = NULL;

   for (unsigned i = 0; i < VPROF_ROLE_COUNT && !wanted; i++) {
      if (vprof_recording_takes(ctx->orders.recordings[i], ctx->frame.record.number))
         wanted = ctx->orders.recordings[i];
   }

   if (wanted != ctx->session.recording) {
      vprof_session_leave(ctx);
      if (wanted)
         join(ctx, wanted);
   } else if (ctx->session.source) {
      go_on(ctx);
   }
   vprof_contents_set(ctx, ctx->session.source && wanted && wanted->role == VPROF_ROLE_CAPTURE
                              ? ctx->orders.contents
                              : 0);
}
