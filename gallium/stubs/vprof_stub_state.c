/* SPDX-License-Identifier: MIT */

#include "vprof_stub_state.h"

#include "main/mtypes.h"
#include "pipe/p_screen.h"
#include "state_tracker/st_atom.h"
#include "util/os_time.h"

#include "common/base/vprof_log.h"
#include "gallium/core/vprof_context.h"
#include "gallium/vprof_hooks.h"

static_assert(offsetof(struct vprof_context, stubbing) == 0, "VPROF_STUB reads it there");

static void
resend_stubbed_state(struct gl_context *gl)
{
   VPROF_DIRTY(gl->NewDriverState, FS_STATE);
   VPROF_DIRTY(gl->NewDriverState, VIEWPORT);
   VPROF_DIRTY(gl->NewDriverState, RASTERIZER);
   VPROF_DIRTY_VIEWS(gl->NewDriverState);
}

bool
vprof_stub_state_selects(const struct vprof_context *ctx, const struct gl_program *stage)
{
   uint64_t only = ctx->stubs.only_program;

   return only == VPROF_EVERY_PROGRAM || only == vprof_labels_program(ctx->gl, stage);
}

void
vprof_stub_state_saw(const struct vprof_context *ctx, uint32_t what)
{
   struct vprof_experiment *experiment = ctx->orders.experiment;

   if (experiment && what & ~experiment->seen)
      experiment->seen |= what;
}

bool
vprof_stub_hook_program(struct vprof_context *ctx)
{
   const struct gl_program *stage = vprof_labels_naming_stage(ctx->gl);
   uint32_t active = vprof_stub_state_selects(ctx, stage) ? ctx->stubs.chosen : 0;

   if (active != ctx->stubs.active)
      resend_stubbed_state(ctx->gl);
   ctx->stubs.active = active;

   ctx->stubs.draw_flags &= ~VPROF_CALL_AMPLIFIED;
   if (ctx->gl->TessEvalProgram._Current || ctx->gl->GeometryProgram._Current)
      ctx->stubs.draw_flags |= VPROF_CALL_AMPLIFIED;
   return false;
}

void
vprof_stub_state_note(struct vprof_context *ctx)
{
   const struct vprof_stubs *stubs = &ctx->stubs;

   vprof_note_stubs(ctx->stream, (struct vprof_stubs_record){
                                    .stubs = stubs->chosen,
                                    .program = stubs->only_program + 1,
                                    .round = stubs->block.round,
                                    .arm = stubs->block.arm,
                                    .follows = stubs->follows,
                                 });
}

void
vprof_stub_state_choose(struct vprof_context *ctx)
{
   const struct vprof_desired_state *orders = &ctx->orders;
   const struct vprof_experiment *experiment = orders->experiment;
   struct vprof_stubs *stubs = &ctx->stubs;
   struct vprof_block block =
      experiment ? vprof_experiment_block(experiment) : (struct vprof_block){0};
   uint32_t chosen = orders->stubs | block.stubs;
   uint32_t switched =
      stubs->only_program == orders->only_program ? stubs->chosen ^ chosen : stubs->chosen | chosen;
   bool moved = block.round != stubs->block.round || block.arm != stubs->block.arm;

   stubs->chosen = chosen;
   stubs->only_program = orders->only_program;
   stubs->block = block;
   stubs->follows = experiment && block.round && experiment->leader != stubs->player.id;
   ctx->stubbing = chosen || experiment || ctx->contents.chosen & VPROF_CONTENTS_OF_DRAWS;

   if (switched & VPROF_STUB_LIGHTS)
      ctx->gl->NewState |= _NEW_FF_VERT_PROGRAM;
   if (switched & orders->stubs & stubs->for_host && !ctx->link.virgl)
      VPROF_WARN_ONCE("the driver is not virgl, so there is no host to stub %s",
                      vprof_stub_list(orders->stubs & stubs->for_host).text);
   if (switched) {
      vprof_stub_hook_program(ctx);
      vprof_stub_host_set(ctx, 0);
   }
   if ((switched || moved) && ctx->level != VPROF_LEVEL_OFF)
      vprof_stub_state_note(ctx);
}

void
vprof_stub_state_init(struct vprof_context *ctx)
{
   ctx->stubs.only_program = VPROF_EVERY_PROGRAM;
   ctx->stubs.for_host = vprof_settings()->stubs_on_host ? VPROF_HOST_STUBS : VPROF_STUB_HOST_DRAWS;
}

/* The state is sent again, so that the experiment sees which stubs have something to remove. */
void
vprof_stub_state_enlist(struct vprof_context *ctx)
{
   ctx->stubs.player =
      (struct vprof_participant){.id = (uint32_t)ctx->id | 1, .context = ctx->facts.index};
   ctx->gl->NewState |= _NEW_FF_VERT_PROGRAM;
   resend_stubbed_state(ctx->gl);
   if (ctx->link.virgl)
      vprof_stub_state_saw(ctx, VPROF_STUB_HOST_DRAWS);
}

void
vprof_stub_state_finish(struct vprof_context *ctx)
{
   struct vprof_experiment *experiment = ctx->orders.experiment;

   if (experiment)
      vprof_experiment_resign(experiment, &ctx->stubs.player);
   vprof_stub_textures_finish(&ctx->stubs);
}

void
vprof_stub_state_pace(struct vprof_context *ctx, bool runs_ahead)
{
   const struct vprof_experiment *experiment = ctx->orders.experiment;
   struct pipe_screen *screen = ctx->pipe->screen;
   struct pipe_fence_handle *fence = NULL;

   if (!experiment || !(experiment->plan.finish_each_frame || runs_ahead))
      return;
   ctx->pipe->flush(ctx->pipe, &fence, 0);
   if (fence)
      screen->fence_finish(screen, ctx->pipe, fence, OS_TIMEOUT_INFINITE);
   screen->fence_reference(screen, &fence, NULL);
}

void
vprof_stub_state_step(struct vprof_context *ctx)
{
   struct vprof_experiment *experiment = ctx->orders.experiment;

   if (experiment && ctx->level != VPROF_LEVEL_OFF)
      vprof_experiment_step(experiment, &ctx->stubs.player,
                            (uint32_t)(vprof_monotonic_ns() / VPROF_MS));
   else if (experiment)
      vprof_experiment_resign(experiment, &ctx->stubs.player);
   vprof_stub_state_choose(ctx);
}
