/* SPDX-License-Identifier: MIT */

#include "vprof_context.h"

#include "main/mtypes.h"
#include "pipe/p_screen.h"

#include "common/meter/vprof_live_stats.h"
#include "gallium/driver/vprof_entry_points.h"
#include "gallium/driver/vprof_process.h"
#include "gallium/vprof_hooks.h"
#include "hud/vprof_hud_counters.h"
#include "vprof_frame.h"

/* A context that has ended no frame for this long does not wait for one to take new orders. */
#define FRAMELESS_NS (1 * VPROF_S)

_Thread_local struct vprof_thread vprof_thread;

static void
refresh_orders(struct vprof_context *ctx)
{
   /* Held across, lest a new experiment be mapped at the old one's address. */
   struct vprof_recording *held =
      vprof_recording_hold(ctx->orders.recordings[VPROF_ROLE_EXPERIMENT]);
   const struct vprof_experiment *before = ctx->orders.experiment;

   vprof_desired_state_refresh(&ctx->orders);
   if (ctx->orders.experiment != before)
      vprof_stub_state_enlist(ctx);
   vprof_recording_release(held);
}

static void
update(struct vprof_context *ctx)
{
   if (unlikely(ctx->orders.generation != vprof_desired_state_generation()))
      refresh_orders(ctx);
   vprof_session_update(ctx);
}

void
vprof_context_next_frame(struct vprof_context *ctx)
{
   ctx->facts.frames = ++ctx->frame.record.number;
   ctx->facts.last_frame_ns = vprof_monotonic_ns();
   if (!ctx->obeys)
      return;

   update(ctx);
   vprof_host_channel_next_frame(ctx);
   vprof_stub_state_step(ctx);
   if (unlikely(ctx->facts.generation != ctx->orders.generation)) {
      ctx->facts.generation = ctx->orders.generation;
      vprof_desired_state_obey(ctx->orders.generation);
   }
}

/* It waits until another has shown that frames are coming, or its own recording is over. */
static bool
is_left_behind(const struct vprof_context *ctx)
{
   const struct vprof_recording *recording = ctx->session.recording;

   return (ctx->orders.generation < vprof_desired_state_obeyed() ||
           (recording && recording->ending)) &&
          (!ctx->facts.frames || vprof_monotonic_ns() - ctx->facts.last_frame_ns > FRAMELESS_NS);
}

void
vprof_context_follow(struct vprof_context *ctx)
{
   /* Recording cannot start or stop inside a call that is being timed. */
   bool between_calls = ctx->armed || ctx->level == VPROF_LEVEL_OFF;

   if (ctx->obeys && between_calls && unlikely(is_left_behind(ctx))) {
      update(ctx);
      vprof_stub_state_choose(ctx);
      ctx->facts.generation = ctx->orders.generation;
   } else if (ctx->obeys && ctx->orders.experiment) {
      vprof_stub_state_choose(ctx);
   }
}

void
vprof_context_finish(struct vprof_context *ctx)
{
   if (ctx->obeys)
      vprof_session_leave(ctx);
   ctx->obeys = false;
}

void
vprof_context_disown(struct vprof_context *ctx)
{
   ctx->obeys = ctx->armed = false;
   ctx->level = VPROF_LEVEL_OFF;
   ctx->facts.board = NULL;
   ctx->contents.chosen = 0;
   ctx->orders = (struct vprof_desired_state){.only_program = ctx->orders.only_program};
   vprof_host_channel_disown(&ctx->link);
}

static void
destroy(struct pipe_context *pipe)
{
   struct vprof_context *ctx = pipe->vprof;

   vprof_context_finish(ctx);
   vprof_process_remove(ctx);
   vprof_stub_state_finish(ctx);
   vprof_desired_state_finish(&ctx->orders);
   if (vprof_thread.current == ctx)
      vprof_thread.current = NULL;

   /* The driver goes on calling its own entry points as it takes itself apart. */
   ctx->real.destroy(pipe);
   vprof_live_stats_destroy(ctx->facts.board);
   free(ctx->hud);
   free(ctx);
}

void
vprof_context_wrap(struct pipe_context *pipe)
{
   struct vprof_context *ctx = calloc(1, sizeof(*ctx));

   if (!ctx)
      return;
   ctx->pipe = pipe;
   ctx->hud = vprof_settings()->hud ? vprof_hud_install(pipe) : NULL;
   ctx->real = *pipe;
   ctx->id = vprof_stream_new_id();
   list_inithead(&ctx->in_process);

   pipe->vprof = ctx;
   pipe->destroy = destroy;
   vprof_entry_points_install(pipe);
   vprof_host_channel_init(ctx);
}

void
vprof_hook_gl_context(struct vprof_context *ctx, struct gl_context *gl)
{
   struct pipe_screen *screen = ctx->pipe->screen;
   struct vprof_context_info *facts = &ctx->facts;

   ctx->gl = gl;
   gl->has_string_marker = true;
   facts->api = gl->API == API_OPENGLES || gl->API == API_OPENGLES2 ? "GLES" : "GL";
   facts->transport = vprof_host_channel_transport(ctx);
   facts->share_group = gl->Shared;
   snprintf(facts->renderer, sizeof(facts->renderer), "%s", screen->get_name(screen));

   vprof_process_add(ctx);
   vprof_stub_state_init(ctx);
   update(ctx);
   vprof_stub_state_choose(ctx);
   ctx->obeys = true;
   facts->generation = ctx->orders.generation;
}

void
vprof_hook_make_current(struct gl_context *gl)
{
   if (vprof_context_current())
      vprof_frame_release(vprof_thread.current);
   vprof_thread.current = gl ? gl->pipe->vprof : NULL;
   if (vprof_context_current())
      vprof_context_follow(vprof_thread.current);
}

struct vprof_context *
vprof_context_current(void)
{
   struct vprof_context *ctx = vprof_thread.current;

   return ctx && !ctx->gl->GLThread.enabled ? ctx : NULL;
}
