/* SPDX-License-Identifier: MIT */

/* The `geometry` stub: each draw keeps the first primitive of its first instance.
 *
 * What a draw costs for being a draw stays, and what it costs by the vertex goes.
 */

#include "cso_cache/cso_context.h"
#include "main/mtypes.h"
#include "state_tracker/st_context.h"

#include "vprof_stub_state.h"

/* Fetching the real range from the GPU would stall, so the start of the buffers stands in. */
static struct pipe_draw_start_count_bias
indirect_range(const struct pipe_draw_info *info)
{
   return (struct pipe_draw_start_count_bias){
      .count = info->index_size ? info->index.resource->width0 / info->index_size : UINT_MAX};
}

bool
vprof_stub_geometry(struct vprof_stubs *stubs, const struct pipe_draw_info *info, unsigned drawid,
                    const struct pipe_draw_indirect_info *indirect,
                    const struct pipe_draw_start_count_bias *draws, unsigned count)
{
   if (!vprof_stubs_apply(stubs, VPROF_STUB_GEOMETRY))
      return false;

   unsigned vertices =
      vprof_primitive_vertices(info->mode, (uint32_t)stubs->gl->TessCtrlProgram.patch_vertices);
   struct pipe_draw_info one = *info;
   unsigned times = stubs->active & VPROF_STUB_TWICE ? 2 : 1;

   vprof_stubs_saw(stubs, VPROF_STUB_TWICE);
   vprof_draw_lend_indices(&one);
   one.instance_count = indirect ? 1 : MIN2(info->instance_count, 1);
   /* Otherwise every client vertex of the whole draw would still be uploaded. */
   if (info->index_size && info->has_user_indices)
      one.index_bounds_valid = false;

   for (unsigned i = 0; i < count; i++) {
      struct pipe_draw_start_count_bias range = indirect ? indirect_range(info) : draws[i];

      range.count = MIN2(range.count, vertices);
      if (!info->index_size) {
         one.min_index = range.start;
         one.max_index = range.start + range.count - 1;
      }
      for (unsigned time = 0; range.count && time < times; time++)
         cso_draw_vbo(stubs->gl->st->cso_context, &one, drawid + (info->increment_draw_id ? i : 0),
                      NULL, &range, 1);
   }
   return true;
}
