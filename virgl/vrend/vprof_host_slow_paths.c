/* SPDX-License-Identifier: MIT */

/* The slow paths that only the host can see, and those that it must see for a guest that cannot. */

#include "vprof_vrend_recorder.h"

#include "virgl_protocol.h"
#include "vrend_renderer.h"
#include "vrend_shader.h"

#include "virgl/core/vprof_host_clock.h"

#define DRAWN_SHADERS 4093

#define DIFFERS(member)       (old->member != key->member)
#define ARRAY_DIFFERS(member) (memcmp(old->member, key->member, sizeof(key->member)) != 0)

struct first_draw {
   const struct vrend_shader_selector *shader; /* only ever compared */
   vprof_host_time at;
};

static void
mark(struct vprof_vrend_recorder *recorder, enum vprof_slow_path path,
     enum vprof_host_reason reason)
{
   recorder->core.record.slow_path = path;
   recorder->core.record.reason = reason;
}

static enum vprof_host_reason
fragment_difference(const struct vrend_shader_key *old, const struct vrend_shader_key *key)
{
   if (DIFFERS(fs.lower_left_origin))
      return VPROF_BECAUSE_ORIGIN;
   if (DIFFERS(fs.prim_is_points) || DIFFERS(fs.coord_replace))
      return VPROF_BECAUSE_POINTS;
   if (DIFFERS(fs.logicop_enabled) || DIFFERS(fs.logicop_func))
      return VPROF_BECAUSE_LOGIC_OP;
   if (ARRAY_DIFFERS(fs.surface_component_bits) || DIFFERS(fs.swizzle_output_rgb_to_bgr) ||
       DIFFERS(fs.needs_manual_srgb_encode_bitmask) || DIFFERS(fs.cbufs_are_a8_bitmask) ||
       DIFFERS(fs.cbufs_signed_int_bitmask) || DIFFERS(fs.cbufs_unsigned_int_bitmask))
      return VPROF_BECAUSE_TARGET_FORMATS;
   return VPROF_BECAUSE_STAGES;
}

static enum vprof_host_reason
difference(unsigned stage, const struct vrend_shader_key *old, const struct vrend_shader_key *key)
{
   if (DIFFERS(add_alpha_test) || DIFFERS(alpha_test))
      return VPROF_BECAUSE_ALPHA_TEST;
   if (DIFFERS(flatshade))
      return VPROF_BECAUSE_FLAT_SHADING;
   if (DIFFERS(color_two_side))
      return VPROF_BECAUSE_TWO_SIDES;
   if (DIFFERS(pstipple_enabled))
      return VPROF_BECAUSE_STIPPLE;
   if (ARRAY_DIFFERS(tex_swizzle) || ARRAY_DIFFERS(sampler_views_lower_swizzle_mask) ||
       ARRAY_DIFFERS(sampler_views_emulated_rect_mask))
      return VPROF_BECAUSE_TEXTURE_FORMATS;
   if (stage == PIPE_SHADER_FRAGMENT)
      return fragment_difference(old, key);
   if (stage == PIPE_SHADER_VERTEX &&
       (DIFFERS(vs.attrib_signed_int_bitmask) || DIFFERS(vs.attrib_unsigned_int_bitmask) ||
        DIFFERS(vs.attrib_zyxw_bitmask)))
      return VPROF_BECAUSE_ATTRIBUTES;
   return DIFFERS(num_out_clip) ? VPROF_BECAUSE_CLIPPING : VPROF_BECAUSE_STAGES;
}

static struct first_draw *
first_draw_of(const struct vrend_shader_selector *shader)
{
   static struct first_draw draws[DRAWN_SHADERS];

   return &draws[(uintptr_t)shader / sizeof(void *) % DRAWN_SHADERS];
}

void
vprof_host_hook_select(struct vprof_vrend_recorder *recorder,
                       const struct vrend_shader_selector *shader)
{
   struct first_draw *first = first_draw_of(shader);

   if (recorder->kind == VPROF_KIND_DRAW && first->shader != shader)
      *first = (struct first_draw){shader, recorder->core.start};
}

/* The renderer makes variants as it links, on a guess at the state, and as it matches the stages of
 * a new program. So only a shader that an earlier draw has used is compiled again.
 */
void
vprof_host_hook_variant(struct vprof_vrend_recorder *recorder,
                        const struct vrend_shader_selector *shader, unsigned stage,
                        const struct vrend_shader_key *old, const struct vrend_shader_key *key)
{
   struct first_draw *first = first_draw_of(shader);

   if (!old) {
      first->shader = NULL;
   } else if (first->shader == shader && first->at.ns != recorder->core.start.ns &&
              recorder->kind == VPROF_KIND_DRAW) {
      enum vprof_host_reason reason = difference(stage, old, key);

      if (reason != VPROF_BECAUSE_STAGES)
         mark(recorder, VPROF_SLOW_RECOMPILE, reason);
   }
}

void
vprof_host_hook_slow_blit(struct vprof_vrend_recorder *recorder, const struct vrend_blit_info *info)
{
   enum vprof_host_reason reason = VPROF_BECAUSE_FORMAT;

   if (!info)
      reason = VPROF_BECAUSE_CPU_COPY;
   else if (info->needs_manual_srgb_decode || info->needs_manual_srgb_encode)
      reason = VPROF_BECAUSE_SRGB;
   else if (info->b.mask & PIPE_MASK_ZS)
      reason = VPROF_BECAUSE_DEPTH;
   else if (info->needs_swizzle || info->swizzle[0] != PIPE_SWIZZLE_X)
      reason = VPROF_BECAUSE_SWIZZLE;
   else if (recorder->gpu.work == VPROF_GPU_WORK_MULTISAMPLE)
      reason = VPROF_BECAUSE_RESOLVE;
   mark(recorder, VPROF_SLOW_BLIT, reason);
}

uint64_t
vprof_host_swizzle_enter(void)
{
   return vprof_host_tasked ? vprof_host_now().ns : 0;
}

void
vprof_host_swizzle_leave(const uint64_t *start_ns)
{
   if (*start_ns && vprof_host_tasked)
      vprof_host_tasked->core.record.swizzle_ns += vprof_host_now().ns - *start_ns;
}

void
vprof_host_slow_paths_follow(struct vprof_vrend_recorder *recorder, const uint32_t *command)
{
   uint32_t opcode = *command & 0xff, length = *command >> 16;

   if (opcode == VIRGL_CCMD_SET_CONSTANT_BUFFER &&
       length * sizeof(uint32_t) >= VPROF_LARGE_UNIFORM_BYTES)
      mark(recorder, VPROF_SLOW_LARGE_UNIFORM_BLOCK, VPROF_BECAUSE_NONE);
   else if (opcode == VIRGL_CCMD_DRAW_VBO &&
            (length != VIRGL_DRAW_VBO_SIZE ||
             (uint64_t)command[VIRGL_DRAW_VBO_COUNT] *
                   MAX2(command[VIRGL_DRAW_VBO_INSTANCE_COUNT], 1) >
                VPROF_SMALL_DRAW_VERTICES))
      recorder->core.record.flags |= VPROF_COMMAND_LARGE;
}

void
vprof_host_slow_paths_read_back(struct vprof_vrend_recorder *recorder,
                                const struct vrend_resource *resource)
{
   mark(recorder,
        resource->base.target == PIPE_BUFFER ? VPROF_SLOW_BUFFER_READBACK
                                             : VPROF_SLOW_PIXEL_READBACK,
        VPROF_BECAUSE_NONE);
}
