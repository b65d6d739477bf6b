/* SPDX-License-Identifier: MIT */

/* Decides which stubs a context runs under, and switches them between frames.
 *
 * The stubs sit where Mesa's GL front end turns the program's state into
 * Gallium's, and not in the driver's function table. There the GL state is the
 * saved copy: a switch only marks it as changed, and Mesa sends it again. So
 * nothing is shadowed while no stub is on, and the draws that Mesa, its HUD or
 * the driver make for themselves never pass through a stub.
 */

#ifndef VPROF_STUB_STATE_H
#define VPROF_STUB_STATE_H

#include "common/format/vprof_experiment.h"
#include "gallium/core/vprof_context_info.h"
#include "gallium/core/vprof_desired_state.h"
#include "gallium/core/vprof_tracer.h"

struct vprof_stubs {
   struct gl_context *gl;
   struct pipe_context *pipe;
   struct vprof_tracer *tracer;
   const struct vprof_desired_state *desired;

   uint32_t chosen;
   uint64_t only_program;
   uint32_t active;     /* those, if they apply to the current program */
   uint32_t for_host;   /* which stubs are left to the host */
   uint32_t on_host;    /* what the host was last told */
   uint32_t draw_flags; /* for the record of a draw */

   struct vprof_participant participant;
   struct pipe_sampler_view *stand_ins[PIPE_MAX_TEXTURE_TYPES][VPROF_TEXEL_CLASS_COUNT];

   bool block_is_new; /* it has not swapped in it yet */
   unsigned pooled;
   struct pipe_resource *pool[256];
};

/* Whether the guest is to apply this stub to the current program. */
static inline bool
vprof_stubs_apply(const struct vprof_stubs *stubs, uint32_t stub)
{
   return stubs->active & ~stubs->for_host & stub;
}

void vprof_stubs_init(struct vprof_stubs *stubs, struct gl_context *gl, struct pipe_context *pipe,
                      struct vprof_tracer *tracer, const struct vprof_desired_state *desired);
void vprof_stubs_finish(struct vprof_stubs *stubs);

/* The desired state now has another experiment, or none. */
void vprof_stubs_enlist(struct vprof_stubs *stubs, const struct vprof_context_info *info);
/* For an experiment: as a frame ends, and once it has. */
void vprof_stubs_pace(struct vprof_stubs *stubs, bool runs_ahead);
void vprof_stubs_step(struct vprof_stubs *stubs);
/* Applies the desired stubs, and an experiment's block. Returns true if the hooks are needed. */
bool vprof_stubs_choose(struct vprof_stubs *stubs);

/* Whether the stubs are meant for the program of this stage, which may be NULL. */
bool vprof_stubs_select(const struct vprof_stubs *stubs, const struct gl_program *stage);
/* Tells an experiment that a stub has something to remove, or one of VPROF_SEEN_*. */
void vprof_stubs_saw(const struct vprof_stubs *stubs, uint32_t what);

/* The rest are in the file of the stub that they name. The host keeps to a set until the next. */
void vprof_stub_host_set(struct vprof_stubs *stubs, uint32_t set);
/* For each draw of the program's, in this order. Each returns true if it has dealt with it. */
bool vprof_stub_draws(struct vprof_stubs *stubs);
bool vprof_stub_geometry(struct vprof_stubs *stubs, const struct pipe_draw_info *info,
                         unsigned drawid, const struct pipe_draw_indirect_info *indirect,
                         const struct pipe_draw_start_count_bias *draws, unsigned count);
void vprof_stub_textures_finish(struct vprof_stubs *stubs);

/* In vprof_fixes.c. The first tells an experiment that there is something to mend, and returns true
 * if the caller is to mend it.
 */
bool vprof_fix_applies(const struct vprof_stubs *stubs, enum vprof_fix fix);
/* Returns true if it has taken a resource that was about to be destroyed. */
bool vprof_fix_keep(struct vprof_stubs *stubs, struct pipe_resource *resource);
/* Returns one of those, or NULL. */
struct pipe_resource *vprof_fix_reuse(struct vprof_stubs *stubs,
                                      const struct pipe_resource *template);
void vprof_fix_empty_pool(struct vprof_stubs *stubs);
void vprof_fix_note_image(struct vprof_stubs *stubs, struct pipe_resource *window);

#endif
