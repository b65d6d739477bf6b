/* SPDX-License-Identifier: MIT */

/* The `textures` stub: each texture is replaced by a tiny one, which never misses the cache.
 *
 * The shader still samples it. Buffer and multisample textures hold data or
 * samples that must line up with something else, and are left alone.
 */

#include "main/mtypes.h"
#include "pipe/p_screen.h"
#include "util/format/u_format.h"
#include "util/u_inlines.h"
#include "util/u_sampler.h"

#include "vprof_stub_state.h"

static enum vprof_texel_class
class_of(enum pipe_format format)
{
   const struct util_format_description *description = util_format_description(format);

   if (util_format_has_depth(description))
      return VPROF_TEXEL_DEPTH;
   if (util_format_has_stencil(description) || util_format_is_pure_uint(format))
      return VPROF_TEXEL_UNSIGNED;
   return util_format_is_pure_sint(format) ? VPROF_TEXEL_SIGNED : VPROF_TEXEL_FLOAT;
}

static struct pipe_resource
describe(enum pipe_texture_target target, enum vprof_texel_class class)
{
   static const enum pipe_format formats[VPROF_TEXEL_CLASS_COUNT] = {
      [VPROF_TEXEL_FLOAT] = PIPE_FORMAT_R8G8B8A8_UNORM,
      [VPROF_TEXEL_SIGNED] = PIPE_FORMAT_R8G8B8A8_SINT,
      [VPROF_TEXEL_UNSIGNED] = PIPE_FORMAT_R8G8B8A8_UINT,
      [VPROF_TEXEL_DEPTH] = PIPE_FORMAT_Z16_UNORM,
   };
   bool flat = target == PIPE_TEXTURE_1D || target == PIPE_TEXTURE_1D_ARRAY;
   bool cube = target == PIPE_TEXTURE_CUBE || target == PIPE_TEXTURE_CUBE_ARRAY;
   bool array = target == PIPE_TEXTURE_1D_ARRAY || target == PIPE_TEXTURE_2D_ARRAY;
   unsigned layers = array ? VPROF_STAND_IN_SIZE : 1;

   return (struct pipe_resource){
      .target = target,
      .format = formats[class],
      .width0 = VPROF_STAND_IN_SIZE,
      .height0 = flat ? 1 : VPROF_STAND_IN_SIZE,
      .depth0 = target == PIPE_TEXTURE_3D ? VPROF_STAND_IN_SIZE : 1,
      .array_size = cube ? 6 : layers,
      .bind = PIPE_BIND_SAMPLER_VIEW,
   };
}

static struct pipe_sampler_view *
create_stand_in(struct pipe_context *pipe, enum pipe_texture_target target,
                enum vprof_texel_class class)
{
   struct pipe_screen *screen = pipe->screen;
   struct pipe_resource template = describe(target, class);
   struct pipe_resource *texture =
      screen->is_format_supported(screen, template.format, target, 0, 0, template.bind)
         ? screen->resource_create(screen, &template)
         : NULL;

   if (!texture)
      return NULL;

   struct vprof_stand_in_texels texels = vprof_stand_in_texels(class);
   unsigned stride = util_format_get_stride(template.format, template.width0);
   for (int layer = 0; layer < template.depth0 * template.array_size; layer++) {
      struct pipe_box box;
      u_box_2d_zslice(0, 0, layer, VPROF_STAND_IN_SIZE, template.height0, &box);
      pipe->texture_subdata(pipe, texture, 0, PIPE_MAP_WRITE, &box, texels.bytes, stride, 0);
   }

   struct pipe_sampler_view view_template;
   u_sampler_view_default_template(&view_template, texture, template.format);
   struct pipe_sampler_view *view = pipe->create_sampler_view(pipe, texture, &view_template);
   pipe_resource_reference(&texture, NULL);
   return view;
}

void
vprof_stub_hook_textures(struct vprof_stubs *stubs, unsigned stage,
                         struct pipe_sampler_view **views, unsigned count, uint32_t held)
{
   const struct gl_program *program = vprof_program_naming_stage(stubs->gl);

   if (stage == MESA_SHADER_COMPUTE || !program || !vprof_stubs_select(stubs, program))
      return;

   for (unsigned i = 0; i < count; i++) {
      if (!views[i] || views[i]->target == PIPE_BUFFER || views[i]->texture->nr_samples)
         continue;
      vprof_stubs_saw(stubs, VPROF_STUB_TEXTURES);
      if (!vprof_stubs_apply(stubs, VPROF_STUB_TEXTURES))
         break;

      enum vprof_texel_class class = class_of(views[i]->format);
      struct pipe_sampler_view **stand_in = &stubs->stand_ins[views[i]->target][class];
      if (!*stand_in)
         *stand_in = create_stand_in(stubs->pipe, views[i]->target, class);
      if (*stand_in && held & BITFIELD_BIT(i))
         pipe_sampler_view_reference(&views[i], *stand_in);
      else if (*stand_in)
         views[i] = *stand_in;
   }
}

void
vprof_stub_textures_finish(struct vprof_stubs *stubs)
{
   for (unsigned target = 0; target < PIPE_MAX_TEXTURE_TYPES; target++) {
      for (unsigned class = 0; class < VPROF_TEXEL_CLASS_COUNT; class ++)
         pipe_sampler_view_reference(&stubs->stand_ins[target][class], NULL);
   }
}
