/* SPDX-License-Identifier: MIT */

/* The `viewport` stub: each viewport shrinks to the pixel at its centre.
 *
 * Clipping, culling and depth come out as before, so all vertex work stays.
 */

#include <math.h>

#include "cso_cache/cso_context.h"
#include "main/mtypes.h"
#include "state_tracker/st_context.h"

#include "vprof_stub_state.h"

/* The sign of the scale says which way up the image is. */
static void
shrink(struct pipe_viewport_state *viewport)
{
   for (unsigned axis = 0; axis < 2; axis++) {
      if (fabsf(viewport->scale[axis]) > 0.5f) {
         viewport->scale[axis] = copysignf(0.5f, viewport->scale[axis]);
         viewport->translate[axis] = floorf(viewport->translate[axis]) + 0.5f;
      }
   }
}

/* On a copy, since glRasterPos and feedback read the original. */
bool
vprof_stub_hook_viewports(struct vprof_stubs *stubs, const struct pipe_viewport_state *viewports,
                          unsigned count)
{
   if (!vprof_stubs_apply(stubs, VPROF_STUB_VIEWPORT))
      return false;

   for (unsigned i = 0; i < count; i++) {
      struct pipe_viewport_state small = viewports[i];

      shrink(&small);
      if (i == 0)
         cso_set_viewport(stubs->gl->st->cso_context, &small);
      else
         stubs->pipe->set_viewport_states(stubs->pipe, i, 1, &small);
   }
   return true;
}

/* Points and lines have their size in pixels, and would spill out of the viewport. */
void
vprof_stub_hook_rasterizer(struct vprof_stubs *stubs, struct pipe_rasterizer_state *state)
{
   if (vprof_stubs_apply(stubs, VPROF_STUB_VIEWPORT)) {
      state->point_size = state->line_width = 1.0f;
      state->point_size_per_vertex = false;
   }
}
