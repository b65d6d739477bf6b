/* SPDX-License-Identifier: MIT */

/* The `lights` stub: fixed-function vertex programs are built as if no light were on.
 *
 * Setting the lights to black would leave their arithmetic in place.
 */

#include "main/mtypes.h"

#include "vprof_stub_state.h"

bool
vprof_stub_hook_lights(struct vprof_stubs *stubs)
{
   /* The programs are still being chosen. With this stage fixed, the name is the other's. */
   if (!stubs->gl->Light._EnabledLights ||
       !vprof_stubs_select(stubs, stubs->gl->FragmentProgram._Current))
      return false;

   vprof_stubs_saw(stubs, VPROF_STUB_LIGHTS);
   return stubs->chosen & VPROF_STUB_LIGHTS;
}
