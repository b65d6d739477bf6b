/* SPDX-License-Identifier: MIT */

/* The `viewport` stub, which leaves the pixel at each viewport's centre. */

#include "vprof_host_stubs.h"

void
vprof_host_hook_viewport(struct vprof_host_stubs *stubs, int index, int x, int y, int width,
                         int height)
{
   if (!(stubs->applied & VPROF_STUB_VIEWPORT) || width <= 0 || height <= 0)
      return;

   x = (GLint)((int64_t)x + width / 2);
   y = (GLint)((int64_t)y + height / 2);
   if (index) {
      glViewportIndexedf((GLuint)index, (GLfloat)x, (GLfloat)y, 1, 1);
   } else {
      glViewport(x, y, 1, 1);
      stubs->pixel[0] = x;
      stubs->pixel[1] = y;
   }
}

/* Points and lines have their size in pixels, and would spill out of the viewport. */
static bool
execute(struct vprof_host_stubs *stubs)
{
   stubs->scissored = (*stubs->draw.info)->mode == PIPE_PRIM_POINTS ||
                      stubs->state.line_width > 1 || stubs->state.amplifies;
   if (stubs->scissored) {
      glEnable(GL_SCISSOR_TEST);
      glScissor(stubs->pixel[0], stubs->pixel[1], 1, 1);
   }
   return false;
}

static void
end(struct vprof_host_stubs *stubs)
{
   if (!stubs->scissored)
      return;
   stubs->scissored = false;
   if (!stubs->state.scissor_test)
      glDisable(GL_SCISSOR_TEST);
   vrend_profiler_invalidate(stubs->draw.ctx, VPROF_VREND_SCISSORS);
}

VPROF_HOST_STUB_DEFINE(VIEWPORT) = {
   .replaces = VPROF_VREND_VIEWPORTS,
   .execute = execute,
   .end = end,
};
