/* SPDX-License-Identifier: MIT */

/* Everything that differs between the versions of Mesa that the module is built into.
 *
 * VPROF_MESA_VERSION is 2500 for 25.0, and comes from meson. The two branches
 * are those of 25.0 and 26.1; a version in between has some of each.
 */

#ifndef VPROF_COMPAT_H
#define VPROF_COMPAT_H

#include "compiler/shader_enums.h"
#include "pipe/p_state.h"

/* clang-format off */

#if VPROF_MESA_VERSION >= 2600

typedef mesa_shader_stage vprof_pipe_stage;
typedef mesa_shader_stage vprof_gl_stage;

/* For vprof_functions.h. */
#define VPROF_VERSIONED_FUNCTIONS(V, R)                                                           \
   V(clear, CLEAR, unsigned, uint32_t, uint8_t, const struct pipe_scissor_state *,                \
     const union pipe_color_union *, double, unsigned)                                            \
   V(set_constant_buffer, STATE, vprof_pipe_stage, unsigned, const struct pipe_constant_buffer *) \
   V(set_sampler_views, STATE, vprof_pipe_stage, unsigned, unsigned, unsigned,                    \
     struct pipe_sampler_view **)

/* Whether a draw hands its reference to the index buffer over, and how to make a copy not. */
#define vprof_draw_gives_indices(info) false
#define vprof_draw_lend_indices(info)  ((void)0)

#define vprof_renderbuffer_surface(buffer) (&(buffer)->surface)
#define vprof_surface_texture(surface)     ((surface).texture)
#define vprof_surface_level(surface)       ((surface)->level)
#define vprof_surface_layer(surface)       ((surface)->first_layer)

/* Add to a set of the state tracker's dirty bits. */
#define VPROF_DIRTY(set, name)   ST_SET_STATE(set, ST_NEW_##name)
#define VPROF_DIRTY_VIEWS(set)   ST_SET_SHADER_STATES(set, SAMPLER_VIEWS)

#define vprof_nir_copy_prop(nir)       nir_opt_copy_prop(nir)
#define vprof_nir_preserve(impl, kept) nir_progress(true, impl, kept)

#else

typedef enum pipe_shader_type vprof_pipe_stage;
typedef gl_shader_stage vprof_gl_stage;

#define VPROF_VERSIONED_FUNCTIONS(V, R)                                                        \
   V(clear, CLEAR, unsigned, const struct pipe_scissor_state *, const union pipe_color_union *, \
     double, unsigned)                                                                         \
   V(set_constant_buffer, STATE, vprof_pipe_stage, unsigned, bool,                             \
     const struct pipe_constant_buffer *)                                                      \
   V(set_sampler_views, STATE, vprof_pipe_stage, unsigned, unsigned, unsigned, bool,           \
     struct pipe_sampler_view **)                                                              \
   R(create_surface, STATE, struct pipe_resource *, const struct pipe_surface *)

#define vprof_draw_gives_indices(info) ((info)->take_index_buffer_ownership)
#define vprof_draw_lend_indices(info)  ((info)->take_index_buffer_ownership = false)

#define vprof_renderbuffer_surface(buffer) ((buffer)->surface)
#define vprof_surface_texture(surface)     ((surface) ? (surface)->texture : NULL)
#define vprof_surface_level(surface)       ((surface)->u.tex.level)
#define vprof_surface_layer(surface)       ((surface)->u.tex.first_layer)

#define VPROF_DIRTY(set, name)   ((set) |= ST_NEW_##name)
#define VPROF_DIRTY_VIEWS(set)   ((set) |= ST_NEW_SAMPLER_VIEWS)

#define vprof_nir_copy_prop(nir)       nir_copy_prop(nir)
#define vprof_nir_preserve(impl, kept) nir_metadata_preserve(impl, kept)

#endif

/* clang-format on */

#endif
