/* SPDX-License-Identifier: MIT */

/* The driver's entry points that are timed, each listed once.
 *
 * A capture carries its own copy of the names, so the order here is free.
 * Entry points that are not listed pass straight through.
 */

#ifndef VPROF_FUNCTIONS_H
#define VPROF_FUNCTIONS_H

#include "vprof_compat.h"

/* clang-format off */

/* Members of pipe_context whose hooks are written out. X(name, kind) */
#define VPROF_CUSTOM_FUNCTIONS(X)      \
   X(draw_vbo, DRAW)                   \
   X(flush, FLUSH)                     \
   X(get_query_result, WAIT)           \
   X(set_framebuffer_state, STATE)     \
   X(blit, BLIT)                       \
   X(resource_copy_region, BLIT)       \
   X(clear_texture, BLIT)              \
   X(buffer_map, TRANSFER)             \
   X(texture_map, TRANSFER)            \
   X(buffer_unmap, TRANSFER)           \
   X(texture_unmap, TRANSFER)          \
   X(transfer_flush_region, TRANSFER)  \
   X(buffer_subdata, TRANSFER)         \
   X(texture_subdata, TRANSFER)

/* Members of pipe_screen, and work that has no entry point of its own. X(name, kind) */
#define VPROF_OTHER_FUNCTIONS(X)  \
   X(fence_finish, WAIT)          \
   X(flush_frontbuffer, PRESENT)  \
   X(resource_create, RESOURCE)   \
   X(clear_with_quad, CLEAR)      \
   X(copy_with_quad, BLIT)        \
   X(gpu_timing, CONTENTS) \
   X(hud, HUD)                    \
   X(contents, CONTENTS)

/* Members of pipe_context whose hooks are generated: V returns nothing and R a
 * value. V(name, kind, the types of the parameters after the context...)
 */
#define VPROF_CSO(V, R, name, kind, ...)             \
   R(create_##name##_state, kind, __VA_ARGS__)       \
   V(bind_##name##_state, STATE, void *)             \
   V(delete_##name##_state, STATE, void *)

#define VPROF_PLAIN_FUNCTIONS(V, R)                                                                \
   VPROF_VERSIONED_FUNCTIONS(V, R)                                                                 \
   V(launch_grid, DISPATCH, const struct pipe_grid_info *)                                         \
   V(clear_render_target, CLEAR, struct pipe_surface *, const union pipe_color_union *, unsigned,  \
     unsigned, unsigned, unsigned, bool)                                                           \
   V(clear_depth_stencil, CLEAR, struct pipe_surface *, unsigned, double, unsigned, unsigned,      \
     unsigned, unsigned, unsigned, bool)                                                           \
   V(clear_buffer, BLIT, struct pipe_resource *, unsigned, unsigned, const void *, int)            \
   V(link_shader, SHADER, void **)                                                                 \
   VPROF_CSO(V, R, vs, SHADER, const struct pipe_shader_state *)                                   \
   VPROF_CSO(V, R, tcs, SHADER, const struct pipe_shader_state *)                                  \
   VPROF_CSO(V, R, tes, SHADER, const struct pipe_shader_state *)                                  \
   VPROF_CSO(V, R, gs, SHADER, const struct pipe_shader_state *)                                   \
   VPROF_CSO(V, R, fs, SHADER, const struct pipe_shader_state *)                                   \
   VPROF_CSO(V, R, compute, SHADER, const struct pipe_compute_state *)                             \
   VPROF_CSO(V, R, blend, STATE, const struct pipe_blend_state *)                                  \
   VPROF_CSO(V, R, rasterizer, STATE, const struct pipe_rasterizer_state *)                        \
   VPROF_CSO(V, R, depth_stencil_alpha, STATE, const struct pipe_depth_stencil_alpha_state *)      \
   VPROF_CSO(V, R, vertex_elements, STATE, unsigned, const struct pipe_vertex_element *)           \
   R(create_sampler_state, STATE, const struct pipe_sampler_state *)                               \
   V(bind_sampler_states, STATE, vprof_pipe_stage, unsigned, unsigned, void **)                    \
   V(delete_sampler_state, STATE, void *)                                                          \
   R(create_sampler_view, STATE, struct pipe_resource *, const struct pipe_sampler_view *)         \
   R(create_query, STATE, unsigned, unsigned)                                                      \
   R(begin_query, STATE, struct pipe_query *)                                                      \
   R(end_query, STATE, struct pipe_query *)                                                        \
   V(destroy_query, STATE, struct pipe_query *)                                                    \
   V(render_condition, STATE, struct pipe_query *, bool, enum pipe_render_cond_flag)               \
   V(set_blend_color, STATE, const struct pipe_blend_color *)                                      \
   V(set_stencil_ref, STATE, const struct pipe_stencil_ref)                                        \
   V(set_sample_mask, STATE, unsigned)                                                             \
   V(set_min_samples, STATE, unsigned)                                                             \
   V(set_clip_state, STATE, const struct pipe_clip_state *)                                        \
   V(set_polygon_stipple, STATE, const struct pipe_poly_stipple *)                                 \
   V(set_scissor_states, STATE, unsigned, unsigned, const struct pipe_scissor_state *)             \
   V(set_viewport_states, STATE, unsigned, unsigned, const struct pipe_viewport_state *)           \
   V(set_patch_vertices, STATE, uint8_t)                                                           \
   V(set_shader_buffers, STATE, vprof_pipe_stage, unsigned, unsigned,                              \
     const struct pipe_shader_buffer *, unsigned)                                                  \
   V(set_hw_atomic_buffers, STATE, unsigned, unsigned, const struct pipe_shader_buffer *)          \
   V(set_shader_images, STATE, vprof_pipe_stage, unsigned, unsigned, unsigned,                     \
     const struct pipe_image_view *)                                                               \
   V(set_vertex_buffers, STATE, unsigned, const struct pipe_vertex_buffer *)                       \
   V(set_stream_output_targets, STATE, unsigned, struct pipe_stream_output_target **,              \
     const unsigned *, enum mesa_prim)                                                             \
   V(texture_barrier, STATE, unsigned)                                                             \
   V(memory_barrier, STATE, unsigned)

/* The first ones get the smallest numbers, which take one byte in a record. */
#define VPROF_FUNCTIONS(X) \
   VPROF_CUSTOM_FUNCTIONS(X) VPROF_OTHER_FUNCTIONS(X) VPROF_PLAIN_FUNCTIONS(X, X)

enum vprof_function_id {
#define X(name, ...) VPROF_FUNCTION_##name,
   VPROF_FUNCTIONS(X)
#undef X
   VPROF_FUNCTION_COUNT
};

/* clang-format on */

#endif
