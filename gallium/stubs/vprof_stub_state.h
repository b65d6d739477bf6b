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

#include "pipe/p_defines.h"

#include "common/format/vprof_experiment.h"

struct gl_program;
struct pipe_sampler_view;
struct vprof_context;

struct vprof_stubs {
   uint32_t chosen;
   uint64_t only_program;
   uint32_t active;     /* those, if they apply to the current program */
   uint32_t for_host;   /* which stubs are left to the host */
   uint32_t on_host;    /* what the host was last told */
   uint32_t draw_flags; /* for the record of a draw */

   struct vprof_participant player;
   struct vprof_block block;
   bool follows;

   struct pipe_sampler_view *stand_ins[PIPE_MAX_TEXTURE_TYPES][VPROF_TEXEL_CLASS_COUNT];
};

/* Whether the guest is to apply this stub to the current program. */
static inline bool
vprof_stubs_apply(const struct vprof_stubs *stubs, uint32_t stub)
{
   return stubs->active & ~stubs->for_host & stub;
}

void vprof_stub_state_init(struct vprof_context *ctx);
void vprof_stub_state_finish(struct vprof_context *ctx);

/* As a frame ends, and once it has. */
void vprof_stub_state_pace(struct vprof_context *ctx, bool runs_ahead);
void vprof_stub_state_step(struct vprof_context *ctx);
/* Applies the orders, and an experiment's block. Its leader finds that as it left it. */
void vprof_stub_state_choose(struct vprof_context *ctx);
/* The context's orders now have another experiment, or none. */
void vprof_stub_state_enlist(struct vprof_context *ctx);
/* Records which stubs are on. */
void vprof_stub_state_note(struct vprof_context *ctx);

/* Whether the stubs are meant for the program of this stage, which may be NULL. */
bool vprof_stub_state_selects(const struct vprof_context *ctx, const struct gl_program *stage);
/* Tells an experiment that a stub has something to remove, or one of VPROF_SEEN_*. */
void vprof_stub_state_saw(const struct vprof_context *ctx, uint32_t what);

/* In vprof_stub_host.c. The host keeps to this set until it is told another. */
void vprof_stub_host_set(struct vprof_context *ctx, uint32_t stubs);
/* In vprof_stub_geometry.c. */
struct pipe_draw_info;
struct pipe_draw_indirect_info;
struct pipe_draw_start_count_bias;
void vprof_stub_geometry_draw(struct vprof_context *ctx, const struct pipe_draw_info *info,
                              unsigned drawid, const struct pipe_draw_indirect_info *indirect,
                              const struct pipe_draw_start_count_bias *draws, unsigned count);
/* In vprof_stub_textures.c. */
void vprof_stub_textures_finish(struct vprof_stubs *stubs);

#endif
