/* SPDX-License-Identifier: MIT */

#include "functions.h"

#include <glib.h>

/* GL's names, with any vendor's suffix; then Gallium's and VirGL's, which `export` writes. */
static const struct {
   enum vprof_kind kind;
   const char *pattern;
} kinds[] = {
   /* All from glBegin to glEnd is timed as one call, under the first name. */
   {VPROF_KIND_DRAW,
    "^gl(Multi(Mode)?)?Draw(Range|Mesh)?(Arrays|Element|Tasks|TransformFeedback|Tex)"
    "|^gl(Begin|CallLists?|Bitmap|DrawPixels|CopyPixels|Rect[dfisx]v?|EvalMesh[12])"
    "(OES)?$|^draw_vbo$|^DRAW_VBO$"},
   {VPROF_KIND_DISPATCH, "^glDispatchCompute|^launch_grid$|^LAUNCH_GRID$"},
   {VPROF_KIND_CLEAR, "^glClear((Buffer|NamedFramebuffer)(iv|uiv|fv|fi))?$"
                      "|^clear(_with_quad|_render_target|_depth_stencil)?$|^CLEAR(_SURFACE)?$"},
   {VPROF_KIND_BLIT, "^glBlit(Named)?Framebuffer|^blit$|^BLIT$"},
};

enum vprof_kind
vprof_function_kind(const char *name)
{
   static GRegex *compiled[G_N_ELEMENTS(kinds)];

   for (unsigned i = 0; i < G_N_ELEMENTS(kinds); i++) {
      if (!compiled[i])
         compiled[i] = g_regex_new(kinds[i].pattern, G_REGEX_RAW, 0, NULL);
      if (g_regex_match(compiled[i], name, 0, NULL))
         return kinds[i].kind;
   }
   return VPROF_KIND_STATE;
}

bool
vprof_function_changes_target(const char *name)
{
   return g_str_has_prefix(name, "glBindFramebuffer");
}
