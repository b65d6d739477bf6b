/* SPDX-License-Identifier: MIT */

#include "vprof_stub_state.h"

#include "main/mtypes.h"
#include "pipe/p_screen.h"
#include "state_tracker/st_atom.h"
#include "util/os_time.h"

#include "common/base/vprof_log.h"

static void
resend_stubbed_state(struct gl_context *gl)
{
   VPROF_DIRTY(gl->NewDriverState, FS_STATE);
   VPROF_DIRTY(gl->NewDriverState, VIEWPORT);
   VPROF_DIRTY(gl->NewDriverState, RASTERIZER);
   VPROF_DIRTY_VIEWS(gl->NewDriverState);
}

bool
vprof_stubs_select(const struct vprof_stubs *stubs, const struct gl_program *stage)
{
   uint64_t only = stubs->only_program;

   return only == VPROF_EVERY_PROGRAM || only == vprof_program_number(stubs->gl, stage);
}

void
vprof_stubs_saw(const struct vprof_stubs *stubs, uint32_t what)
{
   struct vprof_experiment *experiment = stubs->desired->experiment;

   if (experiment && what & ~experiment->seen)
      experiment->seen |= what;
}

void
vprof_stub_hook_program(struct vprof_stubs *stubs)
{
   const struct gl_program *stage = vprof_program_naming_stage(stubs->gl);
   uint32_t active = vprof_stubs_select(stubs, stage) ? stubs->chosen : 0;

   if (active != stubs->active)
      resend_stubbed_state(stubs->gl);
   stubs->active = active;

   stubs->draw_flags &= ~VPROF_CALL_AMPLIFIED;
   if (stubs->gl->TessEvalProgram._Current || stubs->gl->GeometryProgram._Current)
      stubs->draw_flags |= VPROF_CALL_AMPLIFIED;
}

bool
vprof_stubs_choose(struct vprof_stubs *stubs)
{
   const struct vprof_desired_state *desired = stubs->desired;
   const struct vprof_experiment *experiment = desired->experiment;
   struct vprof_tracer *tracer = stubs->tracer;
   struct vprof_block block =
      experiment ? vprof_experiment_block(experiment) : (struct vprof_block){0};
   uint32_t chosen = desired->stubs | block.stubs;
   uint32_t switched = stubs->only_program == desired->only_program ? stubs->chosen ^ chosen
                                                                    : stubs->chosen | chosen;
   bool moved = block.round != tracer->stubs.round || block.arm != tracer->stubs.arm;

   if (!(chosen & VPROF_FIX_BIT(VPROF_FIX_RESOURCE_CHURN)))
      vprof_fix_empty_pool(stubs);
   stubs->block_is_new |= moved;
   stubs->chosen = chosen;
   stubs->only_program = desired->only_program;
   tracer->stubs = (struct vprof_stubs_record){
      .stubs = chosen,
      .program = desired->only_program + 1,
      .round = block.round,
      .arm = block.arm,
      .follows = experiment && block.round && experiment->leader != stubs->participant.id,
   };

   if (moved && experiment && experiment->plan.counting_arm) {
      tracer->tagger.tag.counters = block.round && block.arm == experiment->plan.counting_arm;
      vprof_tagger_rewrite(&tracer->tagger);
   }
   if (switched & VPROF_STUB_LIGHTS)
      stubs->gl->NewState |= _NEW_FF_VERT_PROGRAM;
   if (switched & desired->stubs & stubs->for_host && !tracer->tagger.virgl)
      VPROF_WARN_ONCE("the driver is not virgl, so there is no host to stub %s",
                      vprof_stub_list(desired->stubs & stubs->for_host).text);
   if (switched) {
      vprof_stub_hook_program(stubs);
      vprof_stub_host_set(stubs, 0);
   }
   if ((switched || moved) && tracer->level != VPROF_LEVEL_OFF)
      vprof_note_stubs(vprof_tracer_stream(tracer), tracer->stubs);
   return chosen || experiment;
}

void
vprof_stubs_init(struct vprof_stubs *stubs, struct gl_context *gl, struct pipe_context *pipe,
                 struct vprof_tracer *tracer, const struct vprof_desired_state *desired)
{
   *stubs = (struct vprof_stubs){
      .gl = gl,
      .pipe = pipe,
      .tracer = tracer,
      .desired = desired,
      .only_program = VPROF_EVERY_PROGRAM,
      .for_host = VPROF_HOST_STUBS & ~(vprof_settings()->stubs_on_host ? 0 : VPROF_GUEST_STUBS),
   };
}

/* The state is sent again, so that the experiment sees which stubs have something to remove. */
void
vprof_stubs_enlist(struct vprof_stubs *stubs, const struct vprof_context_info *info)
{
   stubs->participant =
      (struct vprof_participant){.id = (uint32_t)info->id | 1, .context = info->index};
   stubs->gl->NewState |= _NEW_FF_VERT_PROGRAM;
   resend_stubbed_state(stubs->gl);
   if (stubs->tracer->tagger.virgl)
      vprof_stubs_saw(stubs, VPROF_STUB_HOST_DRAWS);
}

void
vprof_stubs_finish(struct vprof_stubs *stubs)
{
   struct vprof_experiment *experiment = stubs->desired->experiment;

   if (experiment)
      vprof_experiment_resign(experiment, &stubs->participant);
   vprof_fix_empty_pool(stubs);
   vprof_stub_textures_finish(stubs);
}

void
vprof_stubs_pace(struct vprof_stubs *stubs, bool runs_ahead)
{
   const struct vprof_experiment *experiment = stubs->desired->experiment;
   struct pipe_screen *screen = stubs->pipe->screen;
   struct pipe_fence_handle *fence = NULL;

   if (!experiment || !runs_ahead)
      return;
   stubs->pipe->flush(stubs->pipe, &fence, 0);
   if (fence)
      screen->fence_finish(screen, stubs->pipe, fence, OS_TIMEOUT_INFINITE);
   screen->fence_reference(screen, &fence, NULL);
}

void
vprof_stubs_step(struct vprof_stubs *stubs)
{
   struct vprof_experiment *experiment = stubs->desired->experiment;

   if (experiment && stubs->tracer->level != VPROF_LEVEL_OFF)
      vprof_experiment_step(experiment, &stubs->participant,
                            (uint32_t)(vprof_monotonic_ns() / VPROF_MS));
   else if (experiment)
      vprof_experiment_resign(experiment, &stubs->participant);
}
