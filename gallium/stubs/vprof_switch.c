/* SPDX-License-Identifier: MIT */

#include "vprof_switch.h"

#include "main/mtypes.h"
#include "pipe/p_screen.h"
#include "state_tracker/st_atom.h"
#include "util/os_time.h"

#include "common/vprof_log.h"
#include "gallium/vprof_context.h"
#include "gallium/vprof_hooks.h"
#include "gallium/vprof_process.h"

#define STUBBED_STATE (ST_NEW_FS_STATE | ST_NEW_VIEWPORT | ST_NEW_RASTERIZER | ST_NEW_SAMPLER_VIEWS)

static_assert(offsetof(struct vprof_context, stubbing) == 0, "VPROF_STUB reads it there");

bool
vprof_switch_selects(uint64_t program)
{
   uint64_t only = vprof_process_settings()->only_program;

   return only == VPROF_EVERY_PROGRAM || only == program;
}

void
vprof_switch_saw(uint32_t what)
{
   struct vprof_experiment *experiment = vprof_process_settings()->experiment;

   if (experiment && !(experiment->seen & what))
      experiment->seen |= what;
}

bool
vprof_stub_hook_program(struct vprof_context *ctx)
{
   const struct gl_program *stage = vprof_labels_naming_stage(ctx->gl);
   uint32_t active = vprof_switch_selects(stage ? stage->Id : 0) ? ctx->stubs.chosen : 0;

   if (active != ctx->stubs.active)
      ctx->gl->NewDriverState |= STUBBED_STATE;
   ctx->stubs.active = active;
   return false;
}

void
vprof_switch_note(struct vprof_context *ctx)
{
   const struct vprof_stubs *stubs = &ctx->stubs;

   vprof_note_stubs(ctx->stream, (struct vprof_stubs_record){
                                    .stubs = stubs->chosen,
                                    .program = vprof_process_settings()->only_program + 1,
                                    .round = stubs->block.round,
                                    .arm = stubs->block.arm,
                                 });
}

/* Returns true if that is a change. */
static bool
choose(struct vprof_context *ctx)
{
   const struct vprof_settings *settings = vprof_process_settings();
   struct vprof_stubs *stubs = &ctx->stubs;
   uint32_t before = stubs->chosen;

   stubs->chosen = settings->stubs | (settings->experiment ? settings->experiment->stubs : 0);
   ctx->stubbing = stubs->chosen || settings->experiment;
   if (stubs->chosen == before)
      return false;

   if ((stubs->chosen ^ before) & VPROF_STUB_LIGHTS)
      ctx->gl->NewState |= _NEW_FF_VERT_PROGRAM;
   vprof_stub_hook_program(ctx);
   vprof_stub_host_set(ctx, 0);
   return true;
}

void
vprof_switch_init(struct vprof_context *ctx)
{
   const struct vprof_settings *settings = vprof_process_settings();

   ctx->stubs.for_host = settings->stubs_on_host ? VPROF_HOST_STUBS : VPROF_STUB_HOST_DRAWS;
   if (ctx->link.virgl)
      vprof_switch_saw(VPROF_STUB_HOST_DRAWS);
   else if (settings->stubs & ctx->stubs.for_host)
      VPROF_WARN_ONCE("the driver is not virgl, so there is no host to stub %s",
                      vprof_stub_list(settings->stubs & ctx->stubs.for_host).text);
   choose(ctx);
}

static uint32_t
id_of(const struct vprof_context *ctx)
{
   return (uint32_t)ctx->id | 1;
}

void
vprof_switch_finish(struct vprof_context *ctx)
{
   struct vprof_experiment *experiment = vprof_process_settings()->experiment;

   if (experiment)
      vprof_experiment_resign(experiment, id_of(ctx), &ctx->stubs.block);
   vprof_stub_textures_finish(&ctx->stubs);
}

void
vprof_switch_pace(struct vprof_context *ctx)
{
   const struct vprof_experiment *experiment = vprof_process_settings()->experiment;
   struct pipe_screen *screen = ctx->pipe->screen;
   struct pipe_fence_handle *fence = NULL;

   if (!experiment || !experiment->plan.finish_each_frame)
      return;
   ctx->pipe->flush(ctx->pipe, &fence, 0);
   if (fence)
      screen->fence_finish(screen, ctx->pipe, fence, OS_TIMEOUT_INFINITE);
   screen->fence_reference(screen, &fence, NULL);
}

void
vprof_switch_step(struct vprof_context *ctx)
{
   struct vprof_experiment *experiment = vprof_process_settings()->experiment;
   struct vprof_block *block = &ctx->stubs.block;
   struct vprof_block before = *block;
   bool recording = ctx->level != VPROF_LEVEL_OFF;

   if (experiment && recording)
      vprof_experiment_step(experiment, id_of(ctx), (uint32_t)(vprof_monotonic_ns() / VPROF_MS),
                            block);
   else if (experiment)
      vprof_experiment_resign(experiment, id_of(ctx), block);

   if ((choose(ctx) || block->round != before.round || block->arm != before.arm) && recording)
      vprof_switch_note(ctx);
}

void
vprof_switch_follow(struct vprof_context *ctx)
{
   if (ctx->gl && !ctx->frame.record.number && choose(ctx) && ctx->level != VPROF_LEVEL_OFF)
      vprof_switch_note(ctx);
}
