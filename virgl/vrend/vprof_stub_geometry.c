/* SPDX-License-Identifier: MIT */

/* The `geometry` stub, which cuts each draw down to one primitive. */

#include "vprof_host_stubs.h"

static void
begin(struct vprof_host_stubs *stubs)
{
   const struct vprof_draw_arguments *draw = &stubs->draw;
   struct pipe_draw_info *info = &stubs->emptied;

   *info = **draw->info;
   *draw->info = info;

   /* Fetching an indirect draw's range would stall, so the start of the buffers stands in. */
   uint32_t vertices = vprof_primitive_vertices(info->mode, info->vertices_per_patch);
   info->count =
      *draw->indirect || *draw->count_from_feedback ? vertices : MIN2(info->count, vertices);
   info->instance_count = MIN2(info->instance_count, 1);
   *draw->count_from_feedback = *draw->indirect = *draw->indirect_count = 0;
}

VPROF_HOST_STUB_DEFINE(GEOMETRY) = {.begin = begin};
