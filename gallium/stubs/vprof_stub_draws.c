/* SPDX-License-Identifier: MIT */

/* The `draws` stub: the program's draws end in Mesa's GL front end.
 *
 * Its state changes still go to the driver.
 */

#include "vprof_stub_state.h"

bool
vprof_stub_hook_pixels(struct vprof_stubs *stubs)
{
   if (vprof_stubs_apply(stubs, VPROF_STUB_DRAWS)) {
      vprof_stubs_saw(stubs, VPROF_SEEN_SELECTED);
      return true;
   }
   vprof_stub_host_set(stubs, stubs->active & VPROF_STUB_HOST_DRAWS);
   return false;
}

bool
vprof_stub_draws(struct vprof_stubs *stubs)
{
   if (stubs->active & VPROF_STUB_DRAWS)
      vprof_stubs_saw(stubs,
                      VPROF_SEEN_SELECTED |
                         (stubs->draw_flags & VPROF_CALL_AMPLIFIED ? VPROF_SEEN_AMPLIFIED : 0));
   if (vprof_stubs_apply(stubs, VPROF_STUB_DRAWS))
      return true;
   vprof_stub_host_set(stubs, stubs->active & stubs->for_host);
   return false;
}
