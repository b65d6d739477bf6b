/* SPDX-License-Identifier: MIT */

#include "vprof_context.h"

#include "gallium/drivers/virgl/virgl_context.h"
#include "gallium/drivers/virgl/virgl_screen.h"
#include "main/mtypes.h"

#include "common/meter/vprof_live_stats.h"
#include "common/sample/vprof_sampler.h"
#include "vprof_entry_points.h"
#include "vprof_process.h"
#include "vprof_screen.h"

/* A context that has ended no frame for this long does not wait for one to take up a change. */
#define FRAMELESS_NS (1 * VPROF_S)

_Thread_local struct vprof_context *vprof_bound_context;

static void
refresh_desired_state(struct vprof_context *ctx)
{
   /* Held across, lest a new experiment be mapped at the old one's address. */
   struct vprof_recording *held =
      vprof_recording_hold(ctx->desired.recordings[VPROF_ROLE_EXPERIMENT]);
   const struct vprof_experiment *before = ctx->desired.experiment;

   vprof_desired_state_refresh(&ctx->desired);
   if (ctx->desired.experiment != before)
      vprof_stubs_enlist(&ctx->stubs, &ctx->info);
   vprof_recording_release(held);
}

static void
join(struct vprof_context *ctx, struct vprof_recording *recording)
{
   if (ctx->started && ctx->tracer.tagger.virgl)
      ctx->real.flush(ctx->pipe, NULL, 0);
   vprof_attachment_join(&ctx->attachment, recording, &ctx->desired);
   if (ctx->tracer.level == VPROF_LEVEL_ALL)
      vprof_entry_points_hook_state(ctx->pipe, true);
}

void
vprof_context_leave(struct vprof_context *ctx)
{
   if (ctx->tracer.level != VPROF_LEVEL_OFF && vprof_tagger_has_unsent(&ctx->tracer.tagger))
      ctx->pipe->flush(ctx->pipe, NULL, 0);
   if (ctx->tracer.level == VPROF_LEVEL_ALL)
      vprof_entry_points_hook_state(ctx->pipe, false);
   vprof_contents_choose(&ctx->contents, 0, NULL, 0);
   vprof_attachment_leave(&ctx->attachment);
}

/* Joins or leaves a recording, as is desired for the frame that is beginning. */
static void
update_recording(struct vprof_context *ctx)
{
   struct vprof_attachment *attachment = &ctx->attachment;
   uint64_t frame = ctx->tracer.frame.record.number;
   struct vprof_recording *wanted = NULL;

   if (unlikely(ctx->desired.generation != vprof_desired_state_generation()))
      refresh_desired_state(ctx);
   for (unsigned i = 0; i < VPROF_ROLE_COUNT && !wanted; i++) {
      if (vprof_recording_takes(ctx->desired.recordings[i], frame))
         wanted = ctx->desired.recordings[i];
   }

   if (wanted == attachment->recording) {
      vprof_attachment_stay(attachment, ctx->desired.metered);
   } else {
      vprof_context_leave(ctx);
      if (wanted)
         join(ctx, wanted);
   }

   bool captures = wanted && attachment->producer && wanted->role == VPROF_ROLE_CAPTURE;
   vprof_contents_choose(&ctx->contents, captures ? ctx->desired.contents : 0, wanted,
                         attachment->id);

   /* A host that records for itself could not take a guess back. */
   ctx->tracer.tagger.tag.frame = vprof_frame_ends_are_guessed(&ctx->ends) ? 0 : (uint32_t)frame;
   vprof_tagger_rewrite(&ctx->tracer.tagger);
}

static void
update_stubs(struct vprof_context *ctx)
{
   bool needs_hooks = vprof_stubs_choose(&ctx->stubs);

   ctx->base.stubs =
      needs_hooks || ctx->contents.chosen & VPROF_CONTENTS_OF_DRAWS ? &ctx->stubs : NULL;
}

void
vprof_context_next_frame(struct vprof_context *ctx)
{
   ctx->info.frames = ++ctx->tracer.frame.record.number;
   ctx->clues.frame = (struct vprof_frame_clues){0};
   ctx->info.last_frame_ns = vprof_monotonic_ns();
   if (!ctx->started)
      return;

   update_recording(ctx);
   vprof_attachment_begin_frame(&ctx->attachment);
   vprof_stubs_step(&ctx->stubs);
   update_stubs(ctx);
   if (unlikely(ctx->info.generation != ctx->desired.generation)) {
      ctx->info.generation = ctx->desired.generation;
      vprof_desired_state_mark_applied(ctx->desired.generation);
   }
}

/* It waits until another has shown that frames are coming, or its own recording is over. */
static bool
is_left_behind(const struct vprof_context *ctx)
{
   const struct vprof_recording *recording = ctx->attachment.recording;

   return (ctx->desired.generation < vprof_desired_state_applied() ||
           (recording && recording->ending)) &&
          (!ctx->info.frames || vprof_monotonic_ns() - ctx->info.last_frame_ns > FRAMELESS_NS);
}

static void
catch_up(struct vprof_context *ctx)
{
   update_recording(ctx);
   update_stubs(ctx);
   ctx->info.generation = ctx->desired.generation;
}

void
vprof_context_follow(struct vprof_context *ctx)
{
   /* Recording cannot start or stop inside a call that is being timed. */
   bool between_calls = ctx->tracer.armed || ctx->tracer.level == VPROF_LEVEL_OFF;

   if (ctx->started && between_calls && unlikely(is_left_behind(ctx)))
      catch_up(ctx);
   else if (ctx->started && ctx->desired.experiment)
      update_stubs(ctx);
}

void
vprof_context_finish(struct vprof_context *ctx)
{
   if (ctx->started)
      vprof_context_leave(ctx);
   ctx->started = false;
}

void
vprof_context_disown(struct vprof_context *ctx)
{
   ctx->started = false;
   ctx->info.live_stats = NULL;
   ctx->tracer.gpu_timer = NULL;
   ctx->contents.chosen = 0;
   ctx->desired = (struct vprof_desired_state){.only_program = ctx->desired.only_program};
   vprof_tracer_stop(&ctx->tracer);
   vprof_host_channel_disown(&ctx->attachment.channel);
}

static void
destroy(struct pipe_context *pipe)
{
   struct vprof_context *ctx = vprof_context(pipe);

   vprof_context_finish(ctx);
   vprof_process_remove(&ctx->info);
   if (ctx->gl)
      vprof_stubs_finish(&ctx->stubs);
   vprof_desired_state_finish(&ctx->desired);
   if (vprof_bound_context == ctx)
      vprof_bound_context = NULL;

   /* The driver goes on calling its own entry points as it takes itself apart. */
   ctx->real.destroy(pipe);
   vprof_live_stats_destroy(ctx->info.live_stats);
   free(ctx);
}

void
vprof_context_wrap(struct pipe_context *pipe)
{
   struct vprof_context *ctx = calloc(1, sizeof(*ctx));
   struct virgl_winsys *winsys = vprof_screen_winsys(pipe->screen);

   if (!ctx)
      return;
   ctx->pipe = pipe;
   ctx->real = *pipe;
   ctx->info.id = vprof_stream_new_id();
   list_inithead(&ctx->info.link);
   ctx->attachment = (struct vprof_attachment){
      .tracer = &ctx->tracer,
      .info = &ctx->info,
      .gpu_timer_plan = {&ctx->tracer.tagger, pipe, &ctx->real,
                         winsys ? vprof_winsys_real(winsys) : NULL},
      .channel.tagger = &ctx->tracer.tagger,
      .channel.winsys = winsys,
      .channel.submit = winsys ? vprof_winsys_real(winsys)->submit_cmd : NULL,
   };
   vprof_tagger_init(&ctx->tracer.tagger, winsys ? virgl_context(pipe) : NULL, ctx->info.id);

   pipe->vprof = &ctx->base;
   pipe->destroy = destroy;
   vprof_entry_points_install(pipe);
}

static uint32_t
slow_debug_flags(void)
{
   uint32_t flags = 0;

#define X(name, word) flags |= virgl_debug & VIRGL_DEBUG_##name ? 1u << VPROF_DEBUG_##name : 0;
   VPROF_DEBUG_FLAGS(X)
#undef X
   return flags;
}

void
vprof_hook_gl_context(struct pipe_context *pipe, struct gl_context *gl)
{
   struct vprof_context *ctx = vprof_context(pipe);
   struct vprof_context_info *info = &ctx->info;
   const struct virgl_winsys *winsys = ctx->attachment.channel.winsys;

   gl->has_string_marker = true;
   ctx->gl = ctx->tracer.labels.gl = gl;
   ctx->contents = (struct vprof_contents){.gl = gl, .pipe = pipe, .tracer = &ctx->tracer};
   vprof_stubs_init(&ctx->stubs, gl, pipe, &ctx->tracer, &ctx->desired);

   info->api = gl->API == API_OPENGLES || gl->API == API_OPENGLES2 ? "GLES" : "GL";
   info->transport = !winsys ? "none" : winsys->get_fd ? "device" : "vtest";
   info->maps_persistently = pipe->screen->caps.buffer_map_persistent_coherent;
   info->slow_debug_flags = winsys ? slow_debug_flags() : 0;
   info->share_group = gl->Shared;
   snprintf(info->renderer, sizeof(info->renderer), "%s", pipe->screen->get_name(pipe->screen));

   vprof_process_add(info);
   catch_up(ctx);
   ctx->started = true;
}

void
vprof_hook_make_current(struct gl_context *gl)
{
   struct vprof_context *before = vprof_context_current();

   if (before && before->tracer.level != VPROF_LEVEL_OFF)
      vprof_frame_timer_release(&before->tracer.frame);
   vprof_bound_context = gl ? vprof_context(gl->pipe) : NULL;
   if (vprof_context_current())
      vprof_context_follow(vprof_bound_context);
   if (vprof_context_current() && vprof_bound_context->attachment.sampled)
      vprof_sampler_add_thread();
}

struct vprof_context *
vprof_context_current(void)
{
   struct vprof_context *ctx = vprof_bound_context;

   return ctx && !ctx->gl->GLThread.enabled ? ctx : NULL;
}

void
vprof_count(enum vprof_metric metric, uint64_t amount)
{
   struct vprof_context *ctx = vprof_context_current();
   struct vprof_tracer *active = vprof_thread.active;

   if (active && !vprof_kind_is_ours(vprof_function_kind(active->call.function)))
      active->frame.counted.values[metric] += amount;
   else if (!active && ctx && ctx->tracer.armed)
      ctx->tracer.frame.counted.values[metric] += amount;
}
