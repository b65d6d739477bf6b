/* SPDX-License-Identifier: MIT */

#include "vprof_context.h"

#include <inttypes.h>
#include <unistd.h>

#include "main/mtypes.h"
#include "pipe/p_screen.h"
#include "util/u_process.h"

#include "common/vprof_log.h"
#include "common/vprof_version.h"
#include "common/vprof_writer.h"
#include "vprof_call.h"
#include "vprof_entry_points.h"
#include "vprof_frame.h"
#include "vprof_hooks.h"
#include "vprof_process.h"

_Thread_local struct vprof_thread vprof_thread;

static void
describe(struct vprof_context *ctx)
{
   const struct vprof_settings *settings = vprof_process_settings();
   struct pipe_screen *screen = ctx->pipe->screen;
   struct vprof_stream *stream = ctx->stream;
   char command[VPROF_MAX_TEXT / 2];

   /* It ends each argument with a space. */
   if (util_get_command_line(command, sizeof(command)) && command[0])
      vprof_stream_info(stream, "command", "%.*s", (int)strlen(command) - 1, command);
   vprof_stream_info(stream, "pid", "%ld", (long)getpid());
   vprof_stream_info(stream, "context", "%u", ctx->index);
   vprof_stream_info(stream, "api", "%s",
                     ctx->gl->API == API_OPENGLES || ctx->gl->API == API_OPENGLES2 ? "GLES" : "GL");
   vprof_stream_info(stream, "renderer", "%s", screen->get_name(screen));
   vprof_stream_info(stream, "transport", "%s", vprof_link_transport(ctx));
   vprof_stream_info(stream, "mesa", "%s", PACKAGE_VERSION);
   vprof_stream_info(stream, "virglprof", "%s", VPROF_VERSION);
   vprof_stream_info(stream, "record", "%s", vprof_level_words[settings->level]);
   vprof_stream_info(stream, "gpu_timing", "%s", vprof_timing_words[settings->timing]);
   vprof_stream_info(stream, "frame_on", "%s", vprof_frame_on_words[settings->frame_on]);
   vprof_stream_info(stream, "counters", "%d", settings->counters);
   if (vprof_env("VIRGLPROF_FRAMES"))
      vprof_stream_info(stream, "frames", "%s", vprof_env("VIRGLPROF_FRAMES"));
   vprof_stream_info(stream, "clock_read_ns", "%" PRIu64, vprof_clock_cost_ns());
   vprof_call_name_functions(stream);
   vprof_stream_commit(stream);
}

/* Even a context that records no frame is listed, so that the capture can say why. */
static bool
open_stream(struct vprof_context *ctx)
{
   struct vprof_writer *writer = vprof_process_writer();

   if (!writer)
      return false;

   ctx->stream = malloc(sizeof(*ctx->stream));
   ctx->source = ctx->stream ? vprof_writer_attach(writer, ctx->id, NULL) : NULL;
   if (!ctx->source) {
      VPROF_WARN_ONCE("out of memory; a context is not recorded");
      free(ctx->stream);
      ctx->stream = NULL;
      return false;
   }
   vprof_stream_init(ctx->stream, VPROF_LANE_GUEST, vprof_source_sink, ctx->source);
   describe(ctx);
   return true;
}

void
vprof_context_restate(struct vprof_context *ctx)
{
   ctx->stream->lost_context = false;
   vprof_labels_forget(&ctx->labels);
   vprof_note_resume(ctx->stream, (struct vprof_resume_record){ctx->frame.record.number});
   vprof_switch_note(ctx);
}

static void
start(struct vprof_context *ctx, enum vprof_level level)
{
   vprof_link_start(ctx, level);
   vprof_context_restate(ctx);
   ctx->level = level;
   ctx->armed = true;
   vprof_frame_begin(ctx);
}

void
vprof_context_finish(struct vprof_context *ctx)
{
   if (!ctx->can_record)
      return;

   bool started = ctx->level != VPROF_LEVEL_OFF;
   if (started && vprof_link_has_unsent(&ctx->link))
      ctx->pipe->flush(ctx->pipe, NULL, 0);

   ctx->can_record = ctx->armed = false;
   ctx->level = VPROF_LEVEL_OFF;
   if (started)
      vprof_link_stop(ctx);

   vprof_stream_commit(ctx->stream);
   vprof_writer_detach(vprof_process_writer(), ctx->source);
   free(ctx->stream);
   ctx->stream = NULL;
   ctx->source = NULL;
}

void
vprof_context_disown(struct vprof_context *ctx)
{
   ctx->can_record = ctx->armed = false;
   ctx->level = VPROF_LEVEL_OFF;
   vprof_link_disown(&ctx->link);
}

void
vprof_context_update(struct vprof_context *ctx)
{
   const struct vprof_settings *settings = vprof_process_settings();
   uint64_t frame = ctx->frame.record.number;

   if (!ctx->can_record)
      return;
   if (frame > settings->frames.last || !vprof_writer_is_open(vprof_process_writer()))
      vprof_context_finish(ctx);
   else if (frame == settings->frames.first && settings->level != VPROF_LEVEL_OFF)
      start(ctx, settings->level);
}

static void
destroy(struct pipe_context *pipe)
{
   struct vprof_context *ctx = pipe->vprof;

   vprof_process_remove(ctx);
   vprof_context_finish(ctx);
   vprof_switch_finish(ctx);
   if (vprof_thread.current == ctx)
      vprof_thread.current = NULL;

   /* The driver goes on calling its own entry points as it takes itself apart. */
   ctx->real.destroy(pipe);
   free(ctx);
}

void
vprof_context_wrap(struct pipe_context *pipe)
{
   struct vprof_context *ctx = calloc(1, sizeof(*ctx));

   if (!ctx)
      return;
   ctx->pipe = pipe;
   ctx->real = *pipe;
   ctx->id = vprof_stream_new_id();
   list_inithead(&ctx->in_process);

   pipe->vprof = ctx;
   pipe->destroy = destroy;
   vprof_entry_points_install(pipe, vprof_process_settings()->level == VPROF_LEVEL_ALL);
   vprof_link_init(ctx);
}

void
vprof_hook_gl_context(struct vprof_context *ctx, struct gl_context *gl)
{
   ctx->gl = gl;
   gl->has_string_marker = true;
   ctx->index = vprof_process_add(ctx);
   ctx->can_record = open_stream(ctx);
   vprof_switch_init(ctx);
   vprof_context_update(ctx);
}

void
vprof_hook_make_current(struct gl_context *gl)
{
   if (vprof_context_current())
      vprof_frame_release(vprof_thread.current);
   vprof_thread.current = gl ? gl->pipe->vprof : NULL;
   if (vprof_context_current())
      vprof_switch_follow(vprof_thread.current);
}

struct vprof_context *
vprof_context_current(void)
{
   struct vprof_context *ctx = vprof_thread.current;

   return ctx && !ctx->gl->GLThread.enabled ? ctx : NULL;
}
